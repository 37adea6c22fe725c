"""`load`, `save` and `evaluate`, beside the command."""

import pickle

import numpy as np
import pytest
from conftest import command

import snakepit


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("champion", {}),
        ("champion-neat", {"width": 6, "height": 6}),
        ("champion-dqn", {}),
        ("champion-tank", {}),
        ("champion-virus", {}),
    ],
)
def test_a_model_stepped_through_its_environment_plays_the_episodes_of_eval(name, rules):
    policy = pickle.loads(pickle.dumps(snakepit.load(name, **rules)))
    env, results, endings = snakepit.Env(policy.world, **policy.rules), [], []
    for episode in range(3):
        (observation, info), total = env.reset(seed=None if episode else 11), 0
        while not info:
            action = policy(observation)
            assert total or action in env.action_space
            observation, reward, *_, info = env.step(action)
            total += reward
        assert total == pytest.approx(info["result"])
        results.append(info["result"])
        endings.append(info["ending"])
    outcomes = snakepit.evaluate(policy, 3, 11)
    assert (results, endings) == (outcomes.results[0].tolist(), outcomes.endings[0].tolist())
    policy.save("model.safetensors")
    printed = command("eval", "model.safetensors", "--episodes", 3, "--seed", 11, "--json")
    assert (printed["mean"], printed["mean_ticks"]) == pytest.approx(
        (np.mean(results), outcomes.ticks.mean())
    )


@pytest.mark.parametrize("name", ["champion", "champion-tank"])
def test_a_batch_gets_the_actions_of_its_rows(name):
    policy = snakepit.load(name)
    envs = snakepit.VectorEnv(policy.world, 37)
    observations, _ = envs.reset(seed=0)
    actions = policy(observations)
    assert actions in envs.action_space
    assert np.array_equal(actions, [policy(row) for row in observations])
    assert len(np.unique(actions)) > 1
    assert policy(observations[:0]).shape == actions[:0].shape
    for bad, cause in [(observations.T, "shape"), (observations * np.nan, "NaN")]:
        with pytest.raises(ValueError, match=cause):
            policy(bad)


@pytest.mark.parametrize("backend", ["auto", "cpu", "gpu", "gpu-resident"])
def test_evaluate_is_the_command_episode_for_episode(backend, request):
    if backend.startswith("gpu"):
        request.getfixturevalue("adapter")
    rules = {"width": 500, "height": 400, "nibbles": 12, "max_ticks": 200}
    genomes = snakepit.load("champion").genome + np.random.default_rng(0).normal(0, 20, (4, 1091))
    outcomes = snakepit.evaluate(genomes, episodes=3, seed=5, backend=backend, **rules)
    assert outcomes.backend.startswith(backend.replace("auto", ""))
    names = [f"{index}.safetensors" for index in range(4)]
    for genome, name in zip(genomes, names, strict=True):
        snakepit.save(genome, name, **rules)
    # The means over the first one, two and three give each episode away.
    for count in (1, 2, 3):
        printed = command("eval", *names, "--episodes", count, "--seed", 5, "--json")["models"]
        assert [row["mean"] for row in printed] == pytest.approx(outcomes.results[:, :count].mean(axis=1))
        assert [row["mean_ticks"] for row in printed] == pytest.approx(outcomes.ticks[:, :count].mean(axis=1))
    assert len(np.unique(outcomes.results)) > 2
    assert np.array_equal(
        np.array(outcomes.ending_names)[outcomes.endings] == "timeout", outcomes.ticks == 200
    )


def test_a_backend_is_opened_once_and_few_are_kept(monkeypatch):
    opened, backend = [], snakepit.native.Backend
    monkeypatch.setattr(snakepit.native, "Backend", lambda *given: opened.append(given) or backend(*given))
    for ticks in [7, 7, 7, *range(11, 20), 7]:
        snakepit.evaluate("champion", max_ticks=ticks)
    assert len(opened) == 1 + 9 + 1


def test_genes_of_any_type_and_layout_are_the_same_bytes():
    genome = snakepit.load("champion").genome
    for same in (genome.view(np.uint8), genome + 0.4, genome.tolist(), np.repeat(genome, 2)[::2]):
        assert np.array_equal(snakepit.Policy.from_genome(same).genome, genome)
    assert set(snakepit.Policy.from_genome(np.resize([-1e9, np.inf], 1091)).genome) == {-128, 127}


def test_other_worlds_take_genomes_and_scripted_players():
    outcomes = snakepit.evaluate(
        np.zeros((2, snakepit.genome_size("grid", inputs=14))), world="grid", inputs=14
    )
    assert outcomes.ending_names[outcomes.endings[0, 0]] == "wall"
    outcomes = snakepit.evaluate(["champion-tank", "tank:sittingduck"], 4, opponent="fire")
    assert (outcomes.endings == 0).mean(axis=1).tolist() == [1, 0]
    assert snakepit.evaluate(np.zeros((0, 1091)), 3).results.shape == (0, 3)


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda: snakepit.load("missing.dna"), FileNotFoundError, "missing.dna"),
        (lambda: snakepit.load("champion", "grid"), ValueError, "arena world"),
        (lambda: snakepit.load("champion-neat", inputs=14), ValueError, "64 inputs"),
        (lambda: snakepit.load("virus:greedy")(np.zeros(20)), ValueError, "scripted"),
        (lambda: snakepit.load("champion").save("notes.txt"), ValueError, ".safetensors"),
        (lambda: snakepit.evaluate(np.zeros(1091)), ValueError, r"\(P, 1091\)"),
        (lambda: snakepit.evaluate(np.full((1, 1091), np.nan)), ValueError, "NaN"),
        (lambda: snakepit.evaluate("champion", 0), ValueError, "episodes"),
        (lambda: snakepit.evaluate("champion", seed=-1), ValueError, "seed"),
        (lambda: snakepit.evaluate("champion", backend="tpu"), ValueError, "gpu-resident"),
        (lambda: snakepit.evaluate("champion-dqn", backend="gpu"), ValueError, "only on the CPU"),
        (lambda: snakepit.evaluate(["champion", "champion-dqn"]), ValueError, "different worlds"),
    ],
)
def test_bad_input_is_named(call, kind, cause):
    with pytest.raises(kind, match=cause):
        call()


def test_any_network_plays_through_an_environment_as_it_does_in_evaluate():
    game = {"max_ticks": 400, "nibbles": 200}
    rules = {**game, "network": {"hidden": [24, 9], "extra_inputs": ["length"], "memory": 5}}
    assert snakepit.genome_size(**rules) == 24 * 55 + 9 * 25 + 2 * 10 + 1
    genomes = np.random.default_rng(0).normal(0, 40, (3, snakepit.genome_size(**rules)))
    genomes[:, -21:] /= 20
    outcomes = snakepit.evaluate(genomes, 4, **rules)
    expected = list(zip(outcomes.results[1], outcomes.ticks[1], strict=True))
    assert len(set(expected)) == 4
    snakepit.save(genomes[1], "large.safetensors", **rules)
    policy = snakepit.load("large.safetensors")
    env = snakepit.Env(**policy.rules)
    for episode, life in enumerate(expected):
        observation, _ = env.reset(seed=None if episode else 0)
        memory, ticks, info = np.zeros(policy.memory_size, np.uint8), 0, {}
        while not info:
            observation, *_, info = env.step(policy(observation, memory))
            ticks += 1
        assert (observation.shape, (info["result"], ticks)) == ((49,), life)
    with pytest.raises(ValueError, match="a memory of 5 bytes"):
        policy(observation)
    mixed = snakepit.evaluate([policy, "champion", policy], 4, **game).results.tolist()
    assert mixed[0] == mixed[2] == outcomes.results[1].tolist() != mixed[1]
