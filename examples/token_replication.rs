//! Sets a study of the token task beside the results of its authors' simulator, and judges their claim.
//! `docs/findings/replication.md` has the commands.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Parser;
use serde::Deserialize;
use swarm_qd::Registry;
use swarm_qd::embodied_evo::{Genotype, RealGenome};
use swarm_qd::qd_archive::Tessellation;
use swarm_qd::swarm_study::{Folder, NoBody};
use swarm_report::{Group, Measure, Results, Run};
use swarm_stats::{a12, best_known, holm, mann_whitney, mean, precision};

type Failure = Box<dyn std::error::Error>;

/// For each algorithm, something of each run.
type ByRun<T> = BTreeMap<String, BTreeMap<u32, T>>;

#[derive(Parser)]
enum Command {
    /// Compares each EDQD with mEDEA in diversity, coverage and precision, at the study's last generation
    Judge {
        /// A finished study of the token task
        study: PathBuf,
    },
    /// Writes tokens.svg and living_behaviors.svg, with our curves beside theirs
    Curves {
        /// A finished study of the token task
        study: PathBuf,
        /// Their table, with the columns algorithm, run, generation, tokens and living_behaviors
        theirs: PathBuf,
    },
}

#[derive(Deserialize)]
struct Row {
    algorithm: String,
    run: u32,
    tokens: f64,
    living_behaviors: f64,
}

/// A table whose rows are in the order of the generations.
fn read(table: &Path) -> Result<ByRun<Vec<Row>>, Failure> {
    let mut runs = ByRun::<Vec<Row>>::new();
    for row in csv::Reader::from_path(table)?.into_deserialize() {
        let row: Row = row?;
        let name = row.algorithm.to_lowercase().replace("edqd-", "");
        runs.entry(name).or_default().entry(row.run).or_default().push(row);
    }
    Ok(runs)
}

fn curves(study: &Path, theirs: &Path) -> Result<(), Failure> {
    let theirs = read(theirs)?;
    let generations = theirs.values().flat_map(BTreeMap::values).map(Vec::len).max().unwrap_or(0);
    let mut groups = Vec::new();
    let sources = [("Roborobo", theirs), ("swarm-qd", read(&study.join("generations.csv"))?)];
    for (source, algorithms) in sources {
        for (algorithm, runs) in algorithms {
            let run = |(number, rows): (u32, Vec<Row>)| {
                let curve = |value: fn(&Row) -> f64| {
                    Vec::from_iter(rows.iter().take(generations).map(value))
                };
                let curves = vec![curve(|row| row.tokens), curve(|row| row.living_behaviors)];
                Run {
                    number,
                    values: curves.iter().map(|curve| mean(curve)).collect(),
                    curves,
                    ..Run::default()
                }
            };
            groups.push(Group {
                algorithm: source.to_owned(),
                environment: algorithm,
                main_score: "tokens".to_owned(),
                runs: runs.into_iter().map(run).collect(),
                ..Group::default()
            });
        }
    }
    let descriptions = vec![
        Measure::new("tokens", "Tokens", "collected in a lifetime"),
        Measure::new("living_behaviors", "Occupied cells", "cells that a generation is in"),
    ];
    let measures = Vec::from_iter(descriptions.iter().map(|measure| measure.name.clone()));
    let results = Results {
        descriptions,
        curves: measures.clone(),
        measures: measures.clone(),
        groups,
        ..Results::default()
    };
    let files = results.report()?;
    for name in &measures {
        let figure = files.get(&format!("figures/{name}_by_generation.svg")).ok_or("no rows")?;
        std::fs::write(format!("{name}.svg"), figure)?;
    }
    Ok(())
}

/// Diversity is the cells that the last generation occupies, and coverage those that any has. Precision
/// is how near a run's elites come to the best that any run found in their cells.
fn judge(study: &Path) -> Result<(), Failure> {
    let folder = Folder::open(study, &Registry::built_in())?;
    let mut maps = ByRun::<Vec<f64>>::new();
    for job in folder.study().jobs() {
        let map = folder.map::<Genotype<RealGenome, NoBody>>(job, "behaviors")?;
        let mut fitness = vec![f64::NAN; map.tessellation().cells()];
        map.elites().for_each(|elite| fitness[elite.cell.0] = elite.fitness);
        maps.entry(job.algorithm.replace("edqd-", "")).or_default().insert(job.run, fitness);
    }
    let best = best_known(&Vec::from_iter(maps.values().flat_map(BTreeMap::values)))?;
    let tables = read(&study.join("generations.csv"))?;
    let scores = |algorithm: &str| -> Result<[Vec<f64>; 3], Failure> {
        let (runs, maps) =
            tables.get(algorithm).zip(maps.get(algorithm)).ok_or("it lacks an algorithm")?;
        Ok([
            runs.values().filter_map(|rows| Some(rows.last()?.living_behaviors)).collect(),
            maps.values()
                .map(|map| map.iter().filter(|fitness| !fitness.is_nan()).count() as f64)
                .collect(),
            maps.values().map(|map| precision(map, &best, 0.0)).collect::<Result<_, _>>()?,
        ])
    };
    let medea = scores("medea")?;
    let rules = ["r", "m1", "m2", "m3"];
    let rivals = rules.iter().map(|rule| scores(rule)).collect::<Result<Vec<_>, _>>()?;
    for (place, measure) in ["diversity", "coverage", "precision"].into_iter().enumerate() {
        let medea = &medea[place];
        let tests = rivals.iter().map(|rival| Ok(mann_whitney(&rival[place], medea)?.p_value));
        let corrected = holm(&tests.collect::<Result<Vec<_>, Failure>>()?)?;
        println!("{measure}: medea {:.2}", mean(medea));
        for ((rule, rival), p) in rules.iter().zip(&rivals).zip(corrected) {
            let effect = a12(&rival[place], medea)?;
            println!("    {rule:<3}{:>8.2}  A12 {effect:.2}  Holm p {p:.1e}", mean(&rival[place]));
        }
    }
    Ok(())
}

fn main() -> Result<(), Failure> {
    match Command::parse() {
        Command::Judge { study } => judge(&study),
        Command::Curves { study, theirs } => curves(&study, &theirs),
    }
}
