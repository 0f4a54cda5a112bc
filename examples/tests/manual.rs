//! The manual's links lead somewhere, and its study files are valid. `../options/lib.rs` runs its Rust.

use std::path::{Path, PathBuf};

use swarm_qd::{Registry, StudyBuilder};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = ["docs", "docs/findings"].map(|folder| std::fs::read_dir(folder).unwrap());
    let docs = docs.into_iter().flatten().map(|entry| entry.unwrap().path());
    let paths =
        docs.filter(|path| path.is_file()).chain(["README.md".into(), "CHANGELOG.md".into()]);
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each piece of the text from `open` to the next `close`.
fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(open).skip(1).filter_map(move |rest| rest.split(close).next())
}

fn has_heading(page: &Path, anchor: &str) -> bool {
    let anchor_of =
        |line: &str| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    std::fs::read_to_string(page)
        .unwrap()
        .lines()
        .any(|line| line.starts_with('#') && anchor_of(line) == anchor)
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut links = 0;
    for (page, text) in pages() {
        for link in between(&text, "](", ")") {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target =
                if file.is_empty() { page.clone() } else { page.parent().unwrap().join(file) };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading(&target, anchor)),
                "{page:?}: {link}"
            );
            links += 1;
        }
    }
    assert!(links > 20);
}

#[test]
fn every_study_file_is_valid() {
    let text = std::fs::read_to_string("docs/studies.md").unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    let studies = Vec::from_iter(between(&text, "```toml", "```"));
    assert!(!studies.is_empty());
    for study in studies {
        std::fs::write(&file, study).unwrap();
        StudyBuilder::default().read(&file).unwrap().build(&Registry::built_in()).unwrap();
    }
}
