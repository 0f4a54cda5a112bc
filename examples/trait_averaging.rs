//! Trait averaging: brains and bodies are chosen by what robots with the same traits earned on average.

use embodied_evo::qd_archive::Grid;
use embodied_evo::{AveragingBroadcast, Evolution, FewGenes, Pair, SelfAdaptive, SwitchBandit};
use gathering_task::{Analysis, Gathering, HIDDEN_UNITS, MAP_CELLS, exploration, map_grid};
use swarm_qd_workspace::Trial;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rows = Grid::new([(MAP_CELLS, 0.0..1.0)])?;
    let algorithm = Pair {
        brain: AveragingBroadcast::new(rows, exploration, FewGenes::default()),
        body: SwitchBandit::default(),
    };

    let trial = Trial::from_command_line();
    let task = Gathering::new(trial.settings(), HIDDEN_UNITS, trial.seed())?;
    let genes = task.first_genes(&SelfAdaptive::default());
    let mut evolution =
        Evolution::new(task, algorithm, genes, trial.seed().named("trait-averaging"))?;
    let mut analysis = Analysis::new(map_grid(MAP_CELLS)?);
    for _ in 0..trial.generations {
        evolution.step(&mut analysis)?;
    }
    trial.print(&analysis);
    Ok(())
}
