//! The planar arm: for every point that its hand can reach, find the smoothest way to reach it.

mod benchmark;

use clap::Parser;
use qd_search::qd_archive::Candidate;
use qd_search::rand::{RngExt, SeedableRng};
use qd_search::{Archive, Random};
use rand_distr::StandardNormal;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: benchmark::Options,
    /// Adds normal noise of 5 to each fitness, and of a hundredth of its range to each descriptor. The score
    /// is then that of the elites, evaluated again without noise
    #[arg(long)]
    noisy: bool,
}

/// Fitness is 100 less 100 times the variance of the angles. The descriptor is where the hand is.
fn evaluate(angles: &[f64]) -> (f64, [f64; 2]) {
    let count = angles.len() as f64;
    let mean = angles.iter().sum::<f64>() / count;
    let variance = angles.iter().map(|angle| (angle - mean).powi(2)).sum::<f64>() / count;
    let mut heading = 0.0;
    let mut hand = [0.0; 2];
    for angle in angles {
        heading += angle;
        // Single precision is much quicker, and far finer than a cell.
        let (sin, cos) = f32::sin_cos(heading as f32);
        hand = [hand[0] + f64::from(cos), hand[1] + f64::from(sin)];
    }
    (100.0 * (1.0 - variance), hand)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Arguments { options, noisy } = Arguments::parse();
    let reach = options.dimensions as f64;
    if !noisy {
        return options.finish(&options.run(reach, 0.1, evaluate)?);
    }

    let mut random = Random::seed_from_u64(!options.seed);
    let mut noise = |sigma: f64| sigma * random.sample::<f64, _>(StandardNormal);
    let recorded = options.run(reach, 0.1, |angles| {
        let (fitness, hand) = evaluate(angles);
        (fitness + noise(5.0), hand.map(|along| along + noise(0.02 * reach)))
    })?;
    println!("Before correction, the score is {:.0}", recorded.stats().qd_score(0.0));
    let mut corrected = Archive::new(recorded.tessellation().clone());
    for elite in recorded.elites() {
        let (fitness, descriptor) = evaluate(elite.solution);
        corrected.insert(Candidate {
            solution: &elite.solution[..],
            fitness,
            descriptor,
            stamp: elite.stamp,
        })?;
    }
    options.finish(&corrected)
}
