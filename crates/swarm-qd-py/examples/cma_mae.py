"""pyribs's CMA-MAE on the gathering task, with each solution run as a swarm of clones."""

import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import EvolutionStrategyEmitter
from ribs.schedulers import Scheduler

import swarm_qd

task = swarm_qd.Task("gathering", environment="simple", controller="linear")
_, dims, ranges = task.maps["behaviors"]
genes = task.brain_genes

results = GridArchive(solution_dim=genes, dims=dims, ranges=ranges)
archive = GridArchive(
    solution_dim=genes, dims=dims, ranges=ranges, learning_rate=0.1, threshold_min=0, seed=1
)
emitter = EvolutionStrategyEmitter(
    archive,
    x0=np.zeros(genes),
    sigma0=0.3,
    ranker="imp",
    selection_rule="mu",
    restart_rule="basic",
    batch_size=16,
    seed=1,
)
scheduler = Scheduler(archive, [emitter], result_archive=results)

for batch in range(15):
    scheduler.tell(*task.evaluate(scheduler.ask()))
    print(f"batch {batch}: {len(results)} cells, QD score {results.stats.qd_score:.3f}")
