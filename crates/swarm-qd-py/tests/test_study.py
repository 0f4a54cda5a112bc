"""Studies, their folders, the command, and Ctrl-C."""

import copy
import html
import os
import pickle
import signal
import subprocess
import sysconfig
import threading
from pathlib import Path

import numpy as np
import pytest

import swarm_qd

COMMAND = Path(sysconfig.get_path("scripts"), "swarm-qd")
SMALL = {"algorithms": ["medea", "edqd"], "environment": "simple", "runs": 2, "generations": 3}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_keywords_give_the_folder_that_the_command_does(tmp_path):
    seen = []
    study = swarm_qd.run(
        tmp_path / "python",
        **SMALL,
        robots=np.array([20, 40]),
        radio={"range": np.float64(2)},
        progress=lambda *counts: seen.append(counts),
    )
    options = "--algorithm medea,edqd --environment simple --runs 2 --generations 3 --robots 20,40"
    options += " --set radio.range=2 --out command"
    subprocess.run([COMMAND, "run", *options.split()], cwd=tmp_path, check=True)
    assert contents(tmp_path / "python") == contents(tmp_path / "command")
    assert seen[-1] == (24, 24)

    runs = study.table().set_index(["algorithm", "robots", "run"])
    elites = study.map(algorithm="EDQD", robots=40, run=1)
    assert len(elites["fitness"]) == runs.behaviors["edqd", 40, 1]
    assert html.escape("<h1>swarm-qd report</h1>") in study.report()._repr_html_()
    assert study.replay(2, algorithm="edqd", robots=20).trajectories["pose"].shape[1:] == (20, 3)
    with pytest.raises(ValueError, match="algorithm"):
        study.map(robots=40)
    with pytest.raises(ValueError, match="no table 'robots'"):
        study.table("robots")
    with pytest.raises(ValueError, match="seed"):
        swarm_qd.run(study.folder, study.folder / "study.toml", seed=2)


def test_cluster_jobs_start_the_command_and_not_the_interpreter(tmp_path):
    submit = [COMMAND, "submit", "slurm", "--dry-run", "--out", tmp_path]
    assert f"{COMMAND} run" in subprocess.check_output(submit, text=True)
    assert subprocess.run([COMMAND, "report", tmp_path], check=False).returncode == 1


def test_ctrl_c_loses_nothing_of_a_study(tmp_path):
    def interrupt(done, total):
        os.kill(os.getpid(), signal.SIGINT)

    settings = {**SMALL, "generations": 40}
    with pytest.raises(KeyboardInterrupt):
        swarm_qd.run(tmp_path / "stopped", **settings, progress=interrupt)
    totals = []
    swarm_qd.run(tmp_path / "stopped", **settings, progress=lambda _, total: totals.append(total))
    assert 0 < totals[-1] < 160
    swarm_qd.run(tmp_path / "whole", **settings, progress=None)
    assert contents(tmp_path / "stopped") == contents(tmp_path / "whole")


@pytest.mark.parametrize("method", ["live", "evaluate"])
def test_ctrl_c_leaves_a_task_as_it_was(method):
    settings = {"time": {"lifetime": 500_000 if method == "live" else 10_000}}
    task = swarm_qd.Task(**settings)
    genomes = task.first_genomes()
    # The timer's thread can only fire during the call if the interpreter's lock is free.
    threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        getattr(task, method)(genomes)
    untouched = swarm_qd.Task(**settings)
    assert task.live(genomes).measures == untouched.live(genomes).measures
    assert task.evaluate(genomes[:1])[0] == untouched.evaluate(genomes[:1])[0]


def test_a_study_is_selected_as_it_was_run_and_follows_an_extension(tmp_path, capsys):
    settings = {
        "algorithm": "edqd",
        "environment": "simple",
        "seed": 2**63 + 1,
        "time": {"lifetime": 200},
        "radio": {"range": [2, None]},
        "progress": False,
    }
    study = swarm_qd.run(tmp_path, runs=1, generations=2, **settings)
    assert capsys.readouterr().err == ""
    cell = study.table()["radio.range"][0]
    assert cell == "2"
    expected = study.map(**{"radio.range": 2})["solution"].tolist()
    assert study.map(radio={"range": 2})["solution"].tolist() == expected
    assert study.map(**{"radio.range": cell})["solution"].tolist() == expected

    swarm_qd.run(tmp_path, runs=2, generations=3, **settings)
    for each in [study, pickle.loads(pickle.dumps(study)), copy.deepcopy(study)]:
        assert len(each.map(radio={"range": None}, run=1)["cell"]) > 0
    assert "pose" in study.replay(2, radio={"range": 2}).trajectories
