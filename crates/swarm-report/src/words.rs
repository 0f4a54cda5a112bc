//! Numbers and names, as a report writes them.

/// A number with about three significant digits, and no trailing zeros.
pub(crate) fn short(value: f64) -> String {
    if value != 0.0 && !(1e-3..1e6).contains(&value.abs()) {
        return format!("{value:.1e}");
    }
    let decimals =
        [100.0, 10.0, 1.0, 0.1, 0.01].iter().take_while(|&&limit| value.abs() < limit).count();
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// The start of a name, in letters that are safe in a path or a link.
pub(crate) fn plain(name: &str) -> String {
    name.chars()
        .take(60)
        .map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '-' })
        .collect()
}
