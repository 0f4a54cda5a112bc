//! The `swarm-qd` command, with three more algorithms: `trait-averaging` without each of its parts.
//! `docs/findings/trait-averaging.md` has the results.

use std::process::ExitCode;

use embodied_evo::{Fixed, GenomeBroadcast, Pair, Select};
use gathering_task::exploration;
use swarm_qd::{Algorithm, Error, Registry};

fn main() -> Result<ExitCode, Error> {
    let registry = Registry::built_in()
        .with(Algorithm::new("no-averages", 1, |s| {
            let brain =
                GenomeBroadcast { selection: Select::Proportionate, mutation: s.few_genes() };
            Ok(Pair { brain, body: s.bandit })
        }))?
        .with(Algorithm::new("no-bandit", 1, |s| {
            Ok(Pair { brain: s.averaging_broadcast(exploration, s.few_genes())?, body: Fixed })
        }))?
        .with(Algorithm::new("no-few-genes", 1, |s| {
            Ok(Pair {
                brain: s.averaging_broadcast(exploration, s.brain_mutation)?,
                body: s.bandit,
            })
        }))?;
    Ok(swarm_qd::main(&registry))
}
