//! mEDEA: each robot takes the fittest genome that it heard. Bodies do not evolve.

use embodied_evo::{Evolution, Fixed, GenomeBroadcast, Pair, Select, SelfAdaptive};
use gathering_task::{Analysis, Gathering, HIDDEN_UNITS, MAP_CELLS, map_grid};
use swarm_qd_workspace::Trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mutation = SelfAdaptive::default();
    let grid = map_grid(MAP_CELLS)?;
    let algorithm =
        Pair { brain: GenomeBroadcast { selection: Select::Best, mutation }, body: Fixed };

    let trial = Trial::from_command_line();
    let task = Gathering::new(trial.settings(), HIDDEN_UNITS, trial.seed())?;
    let genes = task.first_genes(&mutation);
    let mut evolution = Evolution::new(task, algorithm, genes, trial.seed().named("medea"))?;
    let mut analysis = Analysis::new(grid);
    for _ in 0..trial.generations {
        evolution.step(&mut analysis)?;
    }
    trial.print(&analysis);
    Ok(())
}
