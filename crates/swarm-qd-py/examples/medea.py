"""mEDEA in NumPy: each robot takes a genome that it heard, favoring the fit, and mutates it."""

import numpy as np

import swarm_qd

task = swarm_qd.Task("gathering", environment="simple", world="restocked", radio={"range": 2})
random = np.random.default_rng(1)
genomes = task.first_genomes()[:, : task.brain_genes]
active = np.ones(task.robots, dtype=bool)

for generation in range(60):
    life = task.live(genomes, active=active)
    print(f"generation {generation}: {life.measures['gathered']:.0f} gathered")

    # With Gumbel noise on the logarithms, the greatest is a draw in proportion to fitness.
    appeal = np.log(np.nan_to_num(life.fitness) + 1e-3) + random.gumbel(size=life.heard.shape)
    parents = np.where(life.heard, appeal, -np.inf).argmax(axis=1)
    active[:] = life.heard.any(axis=1)  # A robot that heard nobody has no genome.
    genomes = np.clip(genomes[parents] + random.normal(0, 0.1, genomes.shape), -1, 1)
