"""Lifetimes for arrays of genomes."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import swarm_qd

SHORT = {"environment": "simple", "time": {"lifetime": 2000}}


@pytest.mark.parametrize("settings", [{**SHORT, "seed": 3}, {"task": "tokens"}])
def test_lifetimes_have_the_bits_of_a_study(tmp_path, settings):
    still = {"algorithm": "medea", "evolution": {"enabled": False}, "robots_csv": True}
    robots = swarm_qd.run(tmp_path, runs=1, generations=2, **still, **settings).table("robots")
    task = swarm_qd.Task(**settings)
    lives = [task.live(task.first_genomes()) for _ in range(2)]
    assert robots.fitness.max() > 0
    np.testing.assert_array_equal(np.concatenate([life.fitness for life in lives]), robots.fitness)
    first_axis = robots.columns.get_loc("fitness") + 1
    descriptors = robots.iloc[task.robots :, first_axis : first_axis + 2]
    np.testing.assert_array_equal(lives[1].descriptors["behaviors"], descriptors)


def test_any_layout_and_precision_give_the_same_lifetime():
    genomes = swarm_qd.Task(**SHORT).first_genomes()
    expected = swarm_qd.Task(**SHORT).live(genomes).fitness
    for form in [
        genomes.astype(np.float64),
        genomes.astype(">f4"),
        np.asfortranarray(genomes),
        np.repeat(genomes, 2, axis=1)[:, ::2],
        genomes[::-1].copy()[::-1],
        genomes[:, :700],
        genomes.tolist(),
    ]:
        np.testing.assert_array_equal(swarm_qd.Task(**SHORT).live(form).fitness, expected)


def test_those_that_came_near_heard_each_other():
    task = swarm_qd.Task(**SHORT, radio={"range": 1})
    life = task.live(task.first_genomes(), record=True)
    places = life.replay.trajectories["pose"][..., :2]
    nearest = np.linalg.norm(places[:, :, None] - places[:, None], axis=-1).min(axis=0)
    np.fill_diagonal(nearest, np.inf)
    assert life.heard[nearest < 0.7].all()
    assert life.heard.any()
    assert not life.heard[nearest > 1.3].any()
    assert life.replay.gif().startswith(b"GIF89a")
    assert "srcdoc" in life.replay._repr_html_()


def test_clones_are_placed_anew_unless_the_trial_is_given():
    task = swarm_qd.Task(**SHORT)
    genomes = task.first_genomes()[:6]
    fitness, first = task.evaluate(genomes)
    assert (fitness.shape, first.shape) == ((6,), (6, 2))
    assert (task.evaluate(genomes)[1] != first).any()
    np.testing.assert_array_equal(task.evaluate(genomes, trial=0, threads=1)[1], first)
    np.testing.assert_array_equal(task.evaluate(genomes, map="morphologies")[1], 1)


GOOD = np.zeros((100, 700))


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda task: task.live(GOOD[:99]), ValueError, "genomes must have 100 rows"),
        (lambda task: task.live(GOOD[:, 1:]), ValueError, "700 columns, or 705"),
        (lambda task: task.live(GOOD[0]), ValueError, "genomes must be 2-dimensional"),
        (lambda task: task.live([[1], [1, 2]]), ValueError, "genomes is not an array"),
        (lambda task: task.live(GOOD + 1j), TypeError, "genomes must hold real"),
        (lambda task: task.live(None), TypeError, "genomes must hold real"),
        (lambda task: task.live(GOOD + np.nan), ValueError, "genome 0 has NaN"),
        (lambda task: task.live(GOOD, active=[True]), ValueError, "active must have 100"),
        (lambda task: task.live(GOOD, active=range(100)), TypeError, "active must hold"),
        (lambda task: task.evaluate(GOOD, map="behavior"), ValueError, '"behaviors"'),
        (lambda task: task.evaluate(GOOD, threads=0), ValueError, "threads must"),
        (lambda task: task.evaluate(GOOD, trial=-1), ValueError, "trial"),
    ],
)
def test_a_wrong_argument_is_named_and_changes_nothing(call, error, words):
    task = swarm_qd.Task(**SHORT)
    with pytest.raises(error, match=words):
        call(task)
    expected = swarm_qd.Task(**SHORT).live(task.first_genomes())
    assert task.live(task.first_genomes()).measures == expected.measures


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"robot": {"radios": 1}}, ValueError, 'did you mean "robot.radius"'),
        ({"robots": "many"}, ValueError, "robots"),
        ({"robots": [10, 20]}, ValueError, "robots.*sweep"),
        ({"robots": object()}, TypeError, "robots"),
        ({"seed": 2**70}, TypeError, "seed"),
        ({"generations": 5}, ValueError, "generations"),
        ({"task": "token"}, ValueError, '"tokens"'),
        ({"body": "missing.txt"}, OSError, "missing.txt"),
    ],
)
def test_a_wrong_setting_is_named(settings, error, words):
    with pytest.raises(error, match=words):
        swarm_qd.Task(**settings)


def test_a_setting_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="robots is nested"):
        swarm_qd.Task(robots=endless)


def test_threads_that_share_a_task_get_distinct_placements_and_successive_lifetimes():
    settings = {"time": {"lifetime": 2000}, "environment": "simple"}
    task, serial = swarm_qd.Task(**settings), swarm_qd.Task(**settings)
    genomes = task.first_genomes()
    with ThreadPoolExecutor(4) as pool:
        scores = list(pool.map(lambda _: task.evaluate(genomes[:2])[1].tobytes(), range(4)))
        lifetimes = list(pool.map(lambda _: task.live(genomes), range(4)))
    assert len(set(scores)) == 4
    assert set(scores) == {serial.evaluate(genomes[:2])[1].tobytes() for _ in range(4)}
    expected = {serial.live(genomes).descriptors["behaviors"].tobytes() for _ in range(4)}
    assert {life.descriptors["behaviors"].tobytes() for life in lifetimes} == expected


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_of_a_task_or_lifetime_has_the_same_bits(clone, tmp_path):
    body = tmp_path / "body.txt"
    body.write_text("0 E hub 0\n\t0 J a 0 0.05\n\t1 J b 0 0.05\n\t2 Y eye 0\n")
    task = swarm_qd.Task(body=body, seed=2**64 - 1, time={"lifetime": 1000}, radio={"range": 1})
    body.unlink()
    genomes = task.first_genomes()
    life = task.live(genomes, record=True)
    task.evaluate(genomes[:1])
    task_copy, life_copy, replay_copy = clone(task), clone(life), clone(life.replay)
    assert np.array_equal(life_copy.fitness, life.fitness)
    assert np.array_equal(life_copy.heard, life.heard)
    for replay in [life_copy.replay, replay_copy]:
        assert np.array_equal(replay.trajectories["pose"], life.replay.trajectories["pose"])
    assert np.array_equal(task_copy.evaluate(genomes[:1])[1], task.evaluate(genomes[:1])[1])
    descriptors = [each.live(genomes).descriptors["behaviors"] for each in (task, task_copy)]
    assert np.array_equal(*descriptors)


def test_every_bit_of_a_large_seed_counts():
    first, second = (swarm_qd.Task(seed=2**63 + offset).first_genomes() for offset in (0, 1))
    assert not np.array_equal(first, second)


def test_a_swarm_that_breaks_down_has_a_finite_score():
    task = swarm_qd.Task(breakdown=1.0, time={"lifetime": 10})
    fitness, descriptors = task.evaluate(task.first_genomes()[:2])
    assert fitness.tolist() == [0, 0]
    assert descriptors.tolist() == [[0, 0], [0, 0]]
