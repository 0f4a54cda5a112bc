//! The whole `swarm-qd` command, with two algorithms of your own beside the built-in ones.
//!
//! `cargo run --release --example own_algorithm -- run --algorithm edqd,porter,reflex --runs 2 --out results`

use std::process::ExitCode;

use swarm_qd::embodied_evo::{Fixed, Pair};
use swarm_qd::gathering_task::Record;
use swarm_qd::robogen_model::{Controller, ControllerError, InputLayout, Readings};
use swarm_qd::{Algorithm, Error, Registry};

/// Descriptors of your own: how far a robot carried things, and how far from its start it ended.
fn porter(record: &Record) -> [f64; 2] {
    [
        f64::from(record.moved.iter().sum::<f32>() / 20.0),
        f64::from((record.end - record.start).norm() / record.farthest_possible),
    ]
}

/// A controller of your own: full speed ahead, turning by one gene for each sensor.
#[derive(Default)]
struct Reflex(Vec<Vec<f32>>);

impl Controller for Reflex {
    type Genome = [f32];

    fn load(
        &mut self,
        layout: &InputLayout,
        genomes: &[Option<&[f32]>],
    ) -> Result<(), ControllerError> {
        let expected = layout.sensors().len();
        self.0 = genomes
            .iter()
            .map(|genome| genome.map_or(vec![0.0; expected], <[f32]>::to_vec))
            .collect();
        let wrong = self.0.iter().map(Vec::len).find(|&found| found != expected);
        wrong.map_or(Ok(()), |found| Err(ControllerError::WrongLength { expected, found }))
    }

    fn decide(&mut self, readings: Readings<'_>, forward: &mut [f32], turn: &mut [f32]) {
        forward.fill(1.0);
        turn.fill(0.0);
        for reading in readings.iter() {
            turn[reading.robot as usize] +=
                self.0[reading.robot as usize][reading.sensor as usize] * reading.level;
        }
    }
}

fn main() -> Result<ExitCode, Error> {
    let registry = Registry::built_in()
        .with(Algorithm::new("porter", 1, |settings| {
            Ok(Pair {
                brain: settings.map_broadcast(porter, settings.brain_mutation)?,
                body: Fixed,
            })
        }))?
        .with(Algorithm::with_controller(
            "reflex",
            1,
            |_, layout| Ok((Reflex::default(), layout.sensors().len())),
            |settings| {
                Ok(Pair { brain: settings.genome_broadcast(settings.brain_mutation), body: Fixed })
            },
        ))?;
    Ok(swarm_qd::main(&registry))
}
