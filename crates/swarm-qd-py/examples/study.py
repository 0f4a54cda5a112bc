"""Run a small study in the folder `results`, and plot its curves and one of its maps."""

import matplotlib.pyplot as plt

import swarm_qd

study = swarm_qd.run(
    "results",
    algorithms=["medea", "edqd"],
    environment="simple",
    world="restocked",
    runs=3,
    generations=30,
)
print(study)

figure, (curves, cells) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
generations = study.table("generations")
means = generations.pivot_table("gathered", index="generation", columns="algorithm")
means.plot(ax=curves, ylabel="resources gathered")

elites = study.map("behaviors", algorithm="edqd", run=0)
image = cells.imshow(elites["fitness_map"].T, origin="lower", extent=(0, 1, 0, 1))
cells.set(xlabel="heaviest type moved", ylabel="distance roamed", title="edqd, run 0")
figure.colorbar(image, label="fitness")
figure.savefig("results.png")
