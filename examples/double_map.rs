//! Double-Map EDQD-M: brains come from a map of behaviors, and bodies from a map of morphologies.

use embodied_evo::{Evolution, MapBroadcast, OneGene, Pair, SelfAdaptive};
use gathering_task::{
    Analysis, Gathering, HIDDEN_UNITS, MAP_CELLS, behavior, map_grid, morphology,
};
use swarm_qd_workspace::Trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mutation = SelfAdaptive::default();
    let grid = map_grid(MAP_CELLS)?;
    let algorithm = Pair {
        brain: MapBroadcast::new(grid.clone(), behavior, mutation),
        body: MapBroadcast::new(grid.clone(), morphology, OneGene::default()),
    };

    let trial = Trial::from_command_line();
    let task = Gathering::new(trial.settings(), HIDDEN_UNITS, trial.seed())?;
    let genes = task.first_genes(&mutation);
    let mut evolution = Evolution::new(task, algorithm, genes, trial.seed().named("double-map"))?;
    let mut analysis = Analysis::new(grid);
    for _ in 0..trial.generations {
        evolution.step(&mut analysis)?;
    }
    trial.print(&analysis);
    Ok(())
}
