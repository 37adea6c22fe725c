"""The environments, beside Gymnasium's own."""

import copy
import multiprocessing
import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import snakepit


def assert_same(ours, theirs):
    assert data_equivalence(ours, theirs, exact=True), f"{ours}\n{theirs}"


def step_together(batches, steps, mode):
    """Gives some batches the same actions, and returns the episodes that ended."""
    space, ended = batches[0].action_space, 0
    space.seed(1)
    for step in range(steps):
        actions = space.sample()
        outs = [batch.step(actions) for batch in batches]
        for out in outs:
            out[4].get("episode", {}).pop("t", None)
            assert_same(out, outs[0])
        done = outs[0][2] | outs[0][3]
        assert not (outs[0][2] & outs[0][3]).any()
        assert outs[0][0] in batches[0].observation_space
        ended += done.sum()
        if mode is AutoresetMode.DISABLED and done.any():
            assert_same(*[batch.reset(options={"reset_mask": done.copy()}) for batch in batches])
        if step % 97 == 96:
            assert_same(*[batch.reset() for batch in batches])
    return ended


def until_an_ending(envs):
    envs.action_space.seed(1)
    while not ((out := envs.step(envs.action_space.sample()))[2] | out[3]).any():
        pass
    return out


def test_check_env_passes_with_no_warning(world, adapter):
    check_env(world.one().unwrapped)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_native_batch_is_a_sync_vector_env_of_single_ones(world, mode):
    batches = [world.many(5, autoreset_mode=mode), SyncVectorEnv([world.one] * 5, autoreset_mode=mode)]
    # A SyncVectorEnv takes the mask out of the options, which makes this wrapper restart every count.
    if mode is not AutoresetMode.DISABLED:
        batches = [RecordEpisodeStatistics(batch) for batch in batches]
    assert_same(*[batch.reset(seed=7) for batch in batches])
    assert step_together(batches, 400, mode) > 5
    if mode is not AutoresetMode.DISABLED:
        assert list(batches[0].length_queue) == list(batches[1].length_queue)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_mask_resets_some_in_mid_episode_or_just_after_an_ending(world, mode):
    ours, theirs = world.many(4, autoreset_mode=mode), SyncVectorEnv([world.one] * 4, autoreset_mode=mode)
    for picks_the_ended in (True, False):
        for batch in (ours, theirs):
            batch.reset(seed=[3, 1, 4, 1000])
            out = until_an_ending(batch)
        done = out[2] | out[3]
        masks = [done, ~done] if picks_the_ended else [~done, done]
        for mask in filter(np.any, masks[: 2 if mode is AutoresetMode.DISABLED else 1]):
            assert_same(*[batch.reset(seed=9, options={"reset_mask": mask}) for batch in (ours, theirs)])
        step_together([ours, theirs], 10, mode)


def test_a_mask_in_the_first_reset_starts_them_all(world):
    masked, plain = world.many(3), world.many(3)
    assert_same(
        masked.reset(seed=1, options={"reset_mask": np.array([True, False, False])}), plain.reset(seed=1)
    )
    step_together([masked, plain], 5, AutoresetMode.NEXT_STEP)


def test_the_final_observation_is_the_last_state(world):
    same, later = world.many(3, autoreset_mode="SameStep"), world.many(3)
    assert_same(same.reset(seed=2), later.reset(seed=2))
    (new, *_, info), (last, *_) = until_an_ending(same), until_an_ending(later)
    index = info["_final_obs"].argmax()
    assert_same(info["final_obs"][index], last[index])
    assert_same(later.step(later.action_space.sample())[0][index], new[index])


def test_a_time_limit_is_a_truncation_with_its_name():
    env = gymnasium.make("snakepit/Arena-v0", max_ticks=3, action_repeat=2)
    env.reset(seed=0)
    assert env.step([0.0])[2:] == (False, False, {})
    *_, terminated, truncated, info = env.step([0.0])
    assert (terminated, truncated, env.unwrapped.endings[info["ending"]]) == (False, True, "timeout")
    with pytest.raises(ValueError, match="needs a reset"):
        env.step([0.0])


def test_a_repeated_discrete_turn_is_that_many_continuous_ones():
    held, plain = snakepit.Env(continuous=False, action_repeat=3, nibbles=256), snakepit.Env(nibbles=256)
    assert_same(held.reset(seed=1), plain.reset(seed=1))
    nibbles = 0
    for action in [0, 1, 0, 2, 0, 0] * 2:
        steps = [plain.step([action - 1]) for _ in range(3)]
        assert_same(held.step(action)[:2], (steps[-1][0], sum(step[1] for step in steps)))
        nibbles += sum(step[1] for step in steps)
    assert nibbles > 0


@pytest.mark.parametrize("is_copied", [True, False])
def test_an_earlier_array_changes_only_without_copy(is_copied):
    envs = snakepit.VectorEnv(num_envs=3, copy=is_copied)
    envs.reset(seed=0)
    kept = envs.step(np.ones(3))
    before = copy.deepcopy(kept)
    until_an_ending(envs)
    assert_same(kept[1:], before[1:])
    assert np.array_equal(kept[0], before[0]) == is_copied


def test_writing_to_an_array_changes_nothing_later(world):
    envs = world.many(2)
    observations, _ = envs.reset(seed=0)
    before = observations.copy()
    observations[:] = 9
    assert_same(envs.reset(options={"reset_mask": np.array([True, False])})[0][1], before[1])


def test_no_environment_changes_the_metadata_of_another():
    plain, other = (
        snakepit.VectorEnv(),
        snakepit.VectorEnv(autoreset_mode="Disabled", action_repeat=5, nibbles=9),
    )
    assert (plain.metadata["render_fps"], other.metadata["render_fps"]) == (125, 25)
    assert (
        plain.metadata["autoreset_mode"]
        is snakepit.VectorEnv.metadata["autoreset_mode"]
        is AutoresetMode.NEXT_STEP
    )
    assert (plain.rules["nibbles"], other.rules["nibbles"]) == (4, 9)


def test_seeds_0_and_1_share_no_episode():
    env = snakepit.Env(nibbles=50)
    starts = {env.reset(seed=None if turn else seed)[0].tobytes() for seed in (0, 1) for turn in range(200)}
    assert len(starts) == 400


def test_a_batch_starts_against_every_opponent():
    envs = snakepit.VectorEnv("tank", 2, opponent=["sittingduck", "walls"])
    observations, _ = envs.reset(seed=0)
    speeds = sum(abs(envs.step([0, 0])[0][:, 4:6]).sum(axis=1) for _ in range(50))
    assert speeds[0] == 0 < speeds[1], observations


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_as_the_original_does(world, clone):
    envs = clone(world.many(4))
    envs.reset(seed=5)
    until_an_ending(envs)
    step_together([envs, clone(envs)], 120, AutoresetMode.NEXT_STEP)

    env = world.one()
    env.reset(seed=5)
    env.step(action := env.action_space.sample())
    twin = clone(env)
    assert_same([env.reset(), env.step(action)], [twin.reset(), twin.step(action)])


def test_threads_change_nothing():
    batches = [snakepit.VectorEnv("grid", 1500, threads=threads, inputs=14) for threads in (1, 3)]
    assert_same(*[batch.reset(seed=0) for batch in batches])
    assert step_together(batches, 50, AutoresetMode.NEXT_STEP) > 1000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_steps_and_evaluates():
    envs, actions = snakepit.VectorEnv(num_envs=4096, threads=2), np.ones(4096)
    envs.reset(seed=0)

    def work():
        return envs.step(actions)[0].sum(), snakepit.evaluate("champion", 64, max_ticks=500).results.sum()

    work()
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    child = context.Process(target=lambda: answers.put(work()), daemon=True)
    child.start()
    assert answers.get(timeout=60) == work()
    child.join()


def test_bad_actions_are_named_and_move_nothing(world):
    envs, twin = world.many(2), world.many(2)
    with pytest.raises(ValueError, match="reset before"):
        envs.step([0, 0])
    assert_same(envs.reset(seed=0), twin.reset(seed=0))
    bad = [
        ([0], "shape"),
        ([[0, 0]], "shape"),
        ([0, np.nan], "environment 1, found NaN"),
        (["0", "0"], "real"),
    ]
    bad += [([None, 0], "real"), ([1j, 0], "real")]
    if isinstance(envs.single_action_space, gymnasium.spaces.Discrete):
        bad += [([0, action], "whole number below") for action in (-1, 0.5, 256, 2**62, np.inf)]
    for actions, cause in bad:
        with pytest.raises((TypeError, ValueError), match=cause):
            envs.step(actions)
    assert_same(envs.step(np.array([[1, 7], [0, 7]], ">f8")[:, 0]), twin.step([1, 0]))


def test_a_turn_is_clipped():
    envs = snakepit.VectorEnv(num_envs=3)
    envs.reset(seed=[1, 1, 1])
    observations = envs.step([1, 5, np.inf])[0]
    assert (observations == observations[0]).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"nibles": 3}, "unknown field `nibles`"),
        ({"nibbles": 999}, "from 0 to 256"),
        ({"world": "moon"}, "arena, grid"),
        ({"num_envs": 0}, "from 1 to"),
        ({"num_envs": -1}, "num_envs"),
        ({"action_repeat": 0}, "action_repeat"),
        ({"threads": 0}, "threads"),
        ({"world": "grid", "continuous": True}, "continuous"),
        ({"render_mode": "human"}, "rgb_array"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        snakepit.VectorEnv(**arguments)


def test_each_picture_is_of_its_own_environment(world, adapter):
    envs, env = world.many(2, render_mode="rgb_array"), world.one(render_mode="rgb_array")
    envs.reset(seed=0)
    env.reset(seed=1)
    before = envs.render()
    assert_same(before[1], env.render())
    assert (before[0].dtype, max(before[0].shape), before[0].shape[2]) == (np.uint8, 640, 3)
    until_an_ending(envs)
    assert not np.array_equal(before[0], envs.render()[0])
