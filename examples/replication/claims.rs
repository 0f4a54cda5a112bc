//! The dissertation's claims, each as a measure and a test.

use crate::scores::{Cell, MAIN_SCORE, Scores};

const ENVIRONMENTS: [&str; 3] = ["simple", "medium", "difficult"];
const FIVE: [&str; 5] = ["medea", "medea-m", "edqd", "edqd-m", "double-map"];

/// What is claimed of one measure.
#[derive(Clone)]
pub enum Test<'a> {
    /// In each pair, the first scores higher.
    Above(Vec<[Cell<'a>; 2]>),
    /// No pair differs.
    Alike(Vec<[Cell<'a>; 2]>),
    /// Each one's mean lies between these.
    Within(Vec<Cell<'a>>, f64, f64),
}

#[derive(Clone)]
pub struct Claim<'a> {
    pub name: &'a str,
    pub measure: &'static str,
    pub test: Test<'a>,
}

/// Each winner against each other algorithm of `losers`, in each environment.
fn algorithms(
    winners: &[&'static str],
    losers: &[&'static str],
    environments: &[&'static str],
) -> Vec<[Cell<'static>; 2]> {
    let mut pairs = Vec::new();
    for &environment in environments {
        for (place, &winner) in winners.iter().enumerate() {
            let others = losers.iter().filter(|loser| !winners[..=place].contains(loser));
            pairs.extend(others.map(|&loser| [(winner, environment), (loser, environment)]));
        }
    }
    pairs
}

/// Each algorithm against itself, in these pairs of environments.
fn environments(
    algorithms: &[&'static str],
    pairs: [[&'static str; 2]; 2],
) -> Vec<[Cell<'static>; 2]> {
    let of = |algorithm| pairs.map(|pair| pair.map(|environment| (algorithm, environment)));
    algorithms.iter().copied().flat_map(of).collect()
}

/// Every claim. One about `task_performance`, which can reach its ceiling, is also made of the main score.
pub fn claims<'a>() -> Vec<Claim<'a>> {
    use Test::{Above, Alike, Within};
    let falls = Above(environments(&FIVE, [["simple", "medium"], ["medium", "difficult"]]));
    let least_in_difficult =
        environments(&FIVE, [["simple", "difficult"], ["medium", "difficult"]]);
    let most_in_medium =
        environments(&["double-map"], [["medium", "simple"], ["medium", "difficult"]]);
    let leads_difficult = Above(algorithms(&["double-map"], &FIVE, &["difficult"]));
    let leads_bodies = Above(algorithms(&["double-map"], &["medea-m", "edqd-m"], &ENVIRONMENTS));
    let explorers = algorithms(&["edqd-m", "double-map"], &["medea", "edqd"], &ENVIRONMENTS);
    let with_bodies =
        ["medea-m", "edqd-m", "double-map"].map(|name| ENVIRONMENTS.map(|each| (name, each)));
    let claims = [
        ("1a", "task_performance", falls.clone()),
        ("1b", "behavior_qd_score", falls),
        ("1c", "behaviors", Above(least_in_difficult)),
        ("2a", "task_performance", Above(algorithms(&["edqd"], &["medea"], &["simple", "medium"]))),
        ("2b", "task_performance", Alike(algorithms(&FIVE, &FIVE, &["difficult"]))),
        ("3", "task_performance", Above(algorithms(&["edqd-m"], &FIVE, &["medium"]))),
        ("4", "distance_explored", Above(explorers)),
        ("5a", "behaviors", leads_difficult.clone()),
        ("5b", "behavior_qd_score", leads_difficult),
        ("6a", "morphologies", leads_bodies.clone()),
        ("6b", "morphology_qd_score", leads_bodies),
        ("6c", "morphologies", Above(most_in_medium)),
        // "Near" 0.55 to 0.63 is taken as within 0.05 of that.
        ("7a", "morphological_complexity", Within(with_bodies.concat(), 0.50, 0.68)),
        (
            "7b",
            "morphological_complexity",
            Above(algorithms(&["medea-m"], &["double-map"], &["medium", "difficult"])),
        ),
    ];
    let with_main_score = |(name, measure, test)| {
        let claim = Claim { name, measure, test };
        let again =
            (measure == "task_performance").then(|| Claim { measure: MAIN_SCORE, ..claim.clone() });
        [Some(claim), again]
    };
    claims.into_iter().flat_map(with_main_score).flatten().collect()
}

/// That an algorithm has the highest main score in each environment where it has rivals.
pub fn leads<'a>(algorithm: &str, scores: &'a Scores) -> Vec<Claim<'a>> {
    let claim = |own: Cell<'a>| {
        let rivals = scores.cells().filter(|&rival| rival != own && rival.1 == own.1);
        Claim {
            name: own.1,
            measure: MAIN_SCORE,
            test: Test::Above(rivals.map(|rival| [own, rival]).collect()),
        }
    };
    let has_rivals = |own: &Cell<'_>| scores.cells().any(|rival| rival != *own && rival.1 == own.1);
    scores.cells().filter(|cell| cell.0 == algorithm).filter(has_rivals).map(claim).collect()
}
