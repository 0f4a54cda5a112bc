//! A task with no physics, under classic environment-driven mEDEA.
//!
//! Robots hop around a ring, as far as their one gene says, and hear those whose places they pass or
//! who pass theirs. Nothing has any fitness and parents are picked blindly, yet the swarm comes to hop
//! far: a genome that meets more robots has more chances to be picked.

use std::convert::Infallible;

use embodied_evo::*;

const ROBOTS: usize = 200;

struct Ring {
    places: Vec<f32>,
}

/// From 0 to 2% of the ring.
fn hop(genome: &RealGenome) -> f32 {
    (genome.genes[0] + 1.0) / 100.0
}

impl Task<RealGenome> for Ring {
    type Record = ();
    type Summary = ();
    type Error = Infallible;

    fn live(&mut self, genomes: &[Option<RealGenome>]) -> Result<Lifetime<()>, Infallible> {
        let hops = Vec::from_iter(genomes.iter().map(|genome| genome.as_ref().map_or(0.0, hop)));
        let passes =
            |a: usize, b: usize| (self.places[b] - self.places[a]).rem_euclid(1.0) <= hops[a];
        let met =
            |a| (0..ROBOTS).filter(|&b| passes(a, b) || passes(b, a)).map(|b| b as u32).collect();
        let encounters = Encounters::Lists((0..ROBOTS).map(met).collect());
        self.places.iter_mut().zip(&hops).for_each(|(place, hop)| *place = (*place + hop).fract());
        Ok(Lifetime {
            outcomes: vec![Some(Outcome { fitness: 0.0, record: () }); ROBOTS],
            encounters,
            summary: (),
        })
    }
}

fn main() -> Result<(), EvolutionError> {
    let task = Ring { places: (0..ROBOTS).map(|robot| robot as f32 / ROBOTS as f32).collect() };
    let medea = GenomeBroadcast { selection: Select::Uniform, mutation: SelfAdaptive::default() };
    let timid = vec![RealGenome { genes: [-0.4].into(), sigma: 0.1 }; ROBOTS];
    let mut evolution = Evolution::new(task, medea, timid, Seed::new(1))?.with_message_loss(0.1)?;
    let mut mean_hops = Vec::new();
    evolution.run(201, |generation| {
        let awake = generation.cohort.members().count();
        mean_hops.push(
            generation.cohort.members().map(|member| hop(member.genome)).sum::<f32>()
                / awake as f32,
        );
        if generation.cohort.generation() % 40 == 0 {
            println!(
                "generation {:>3}: {awake} robots awake, mean hop {:.4}",
                mean_hops.len() - 1,
                mean_hops[mean_hops.len() - 1]
            );
        }
    })?;
    assert!(mean_hops[200] > 2.0 * mean_hops[0]);
    Ok(())
}
