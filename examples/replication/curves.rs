//! Our gathering curves beside those of the author's logs.

use std::collections::BTreeMap;
use std::path::Path;

use swarm_report::{Group, Measure, Results, Run};

use crate::Failure;
use crate::scores::{Scores, read_table};

const MEASURE: &str = "task_performance";
/// In each of the author's environments.
const RESOURCES: f64 = 50.0;

#[derive(serde::Deserialize)]
struct LogRow {
    algorithm: String,
    environment: String,
    /// So far in the run, averaged over the runs.
    gathered: f64,
}

/// An SVG with a panel for each algorithm and environment of the logs, whose rows are in the order of
/// the generations, and a line for each named set of studies.
pub fn draw(logs: &Path, ours: &[(&str, Scores)]) -> Result<String, Failure> {
    let mut theirs = BTreeMap::<_, Vec<f64>>::new();
    for LogRow { algorithm, environment, gathered } in read_table(logs)? {
        theirs.entry((algorithm, environment)).or_default().push(gathered / RESOURCES);
    }
    let mut groups = Vec::new();
    for ((algorithm, environment), curve) in theirs {
        let run = |(number, curve): (u32, Vec<f64>)| Run {
            number,
            values: Vec::from_iter(curve.last().copied()),
            curves: vec![curve],
            ..Run::default()
        };
        let mut add = |source: &str, curves: Vec<Vec<f64>>| {
            groups.push(Group {
                algorithm: source.to_owned(),
                environment: environment.clone(),
                environment_place: ["simple", "medium", "difficult"]
                    .iter()
                    .position(|name| *name == environment),
                levels: vec![algorithm.clone()],
                main_score: MEASURE.to_owned(),
                runs: (0..).zip(curves).map(run).collect(),
                ..Group::default()
            });
        };
        add("the author's logs", vec![curve]);
        for (source, scores) in ours {
            let cell = (&algorithm[..], &environment[..]);
            let generations = scores.values(cell, "generation")?.into_iter().fold(0.0, f64::max);
            let values = scores.values(cell, MEASURE)?;
            add(source, values.chunks(generations as usize + 1).map(<[f64]>::to_vec).collect());
        }
    }
    let measures = vec![MEASURE.to_owned()];
    let factors = vec!["algorithm".to_owned()];
    let results = Results {
        descriptions: vec![Measure::new(
            MEASURE,
            "Task performance",
            "share of resources delivered",
        )],
        curves: measures.clone(),
        measures,
        factors,
        groups,
        ..Results::default()
    };
    Ok(results
        .report()?
        .remove(&format!("figures/{MEASURE}_by_generation.svg"))
        .ok_or("the logs have no rows")?)
}
