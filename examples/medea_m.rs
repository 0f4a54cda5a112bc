//! mEDEA-M: mEDEA, with one body for the whole swarm that mutates once a generation.

use embodied_evo::{Evolution, GenomeBroadcast, OneGene, Pair, Select, SelfAdaptive, SwarmWide};
use gathering_task::{Analysis, Gathering, HIDDEN_UNITS, MAP_CELLS, map_grid};
use swarm_qd_workspace::Trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mutation = SelfAdaptive::default();
    let grid = map_grid(MAP_CELLS)?;
    let algorithm = Pair {
        brain: GenomeBroadcast { selection: Select::Best, mutation },
        body: SwarmWide(OneGene::default()),
    };

    let trial = Trial::from_command_line();
    let task = Gathering::new(trial.settings(), HIDDEN_UNITS, trial.seed())?;
    let genes = task.first_genes(&mutation);
    let mut evolution = Evolution::new(task, algorithm, genes, trial.seed().named("medea-m"))?;
    let mut analysis = Analysis::new(grid);
    for _ in 0..trial.generations {
        evolution.step(&mut analysis)?;
    }
    trial.print(&analysis);
    Ok(())
}
