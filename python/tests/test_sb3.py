"""Stable-Baselines3, which `.ci/sb3` installs."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

pytest.importorskip("stable_baselines3")

from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from snakepit.sb3 import VecEnv


def test_check_env_passes_with_no_warning(world, adapter):
    check_env(world.one(render_mode="rgb_array"), skip_render_check=False)


def test_the_adapter_is_a_dummy_vec_env_of_single_ones(world):
    theirs = VecMonitor(DummyVecEnv([world.one] * 3))
    ours = VecMonitor(VecEnv(theirs.get_attr("spec")[0].kwargs["world"], 3, **world.arguments))
    assert ours.seed(4) == theirs.seed(4)
    assert np.array_equal(ours.reset(), theirs.reset())
    ours.action_space.seed(1)
    for _ in range(300):
        actions = np.array([ours.action_space.sample() for _ in range(3)])
        steps = [envs.step(actions) for envs in (ours, theirs)]
        for info in steps[0][3] + steps[1][3]:
            info.get("episode", {}).pop("t", None)
        assert all(data_equivalence(*pair, exact=True) for pair in zip(*steps, strict=True))
    assert ours.episode_count > 3
