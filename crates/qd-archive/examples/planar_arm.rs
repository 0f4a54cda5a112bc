//! Classic MAP-Elites: for every point that a planar arm can reach, find the smoothest way to reach it.

use std::f64::consts::PI;

use qd_archive::rand::{RngExt, SeedableRng};
use qd_archive::rand_pcg::Pcg64;
use qd_archive::{Archive, ArchiveError, Candidate, Grid};

const JOINTS: usize = 12;
type Arm = [f64; JOINTS];

/// Fitness is minus the variance of the angles, and the descriptor is where the hand is.
fn evaluate(arm: Arm, stamp: u64) -> Candidate<Arm, [f64; 2]> {
    let mean = arm.iter().sum::<f64>() / JOINTS as f64;
    let variance = arm.iter().map(|angle| (angle - mean).powi(2)).sum::<f64>() / JOINTS as f64;
    let mut heading = 0.0;
    let mut hand = [0.0; 2];
    for angle in arm {
        heading += angle;
        hand = [hand[0] + heading.cos() / JOINTS as f64, hand[1] + heading.sin() / JOINTS as f64];
    }
    Candidate { solution: arm, fitness: -variance, descriptor: hand, stamp }
}

fn main() -> Result<(), ArchiveError> {
    let mut archive: Archive<Arm> = Archive::new(Grid::new([(24, -1.0..1.0), (48, -1.0..1.0)])?);
    let mut rng = Pcg64::seed_from_u64(1);
    for stamp in 0..1_000_000 {
        let parent = archive.sample(&mut rng).map_or([0.0; JOINTS], |elite| *elite.solution);
        archive.insert(evaluate(
            parent.map(|angle| (angle + rng.random_range(-0.1..0.1)).clamp(-PI, PI)),
            stamp,
        ))?;
    }
    // Darker is smoother.
    let shade = |fitness: &f64| {
        if fitness.is_nan() {
            ' '
        } else {
            ['#', '+', '.'][((-fitness).sqrt() * 6.0).min(2.0) as usize]
        }
    };
    archive
        .fitness()
        .rows()
        .into_iter()
        .for_each(|row| println!("{}", String::from_iter(row.iter().map(shade))));
    let stats = archive.stats();
    println!(
        "{} elites cover {:.0}% of the square; QD score {:.0}",
        stats.elites,
        100.0 * stats.coverage,
        stats.qd_score(-PI * PI)
    );
    // The disc that the arm can reach is π / 4 of the square.
    assert!(stats.coverage > 0.75);
    Ok(())
}
