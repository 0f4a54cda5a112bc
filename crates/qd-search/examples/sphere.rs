//! The field's standard benchmark: the sphere of Fontaine and Nikolaidis (2023), as pyribs runs it.

mod benchmark;

use clap::Parser;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: benchmark::Options,
}

const LIMIT: f64 = 5.12;
const OPTIMUM: f64 = 0.4 * LIMIT;

/// The sum of something over the values. Eight running sums let the compiler use vectors.
fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for block in blocks {
        sums.iter_mut().zip(block).for_each(|(sum, &value)| *sum += term(value));
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

/// Fitness is 100 at the optimum, and 0 at the far corner. Each descriptor sums half of the numbers, and one
/// beyond the limit counts for little.
fn evaluate(solution: &[f64]) -> (f64, [f64; 2]) {
    let worst = solution.len() as f64 * (LIMIT + OPTIMUM).powi(2);
    let fitness = 100.0 * (1.0 - sum(solution, |value| (value - OPTIMUM).powi(2)) / worst);
    let clipped = |value: f64| if value.abs() > LIMIT { LIMIT / value } else { value };
    let (first, second) = solution.split_at(solution.len() / 2);
    (fitness, [sum(first, clipped), sum(second, clipped)])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arguments { options } = Arguments::parse();
    let archive = options.run(options.dimensions as f64 / 2.0 * LIMIT, 0.5, evaluate)?;
    options.finish(&archive)
}
