"""A policy that is written by hand, whose two weights are found by trying them all in one batch."""

import itertools

import gymnasium
import numpy as np

import snakepit  # noqa: F401

LIVES = 200
choices = np.array(list(itertools.product([0.0, 0.5, 1, 2, 4], [0.0, 0.5, 1, 2, 4])), np.float32)
fears = choices.repeat(LIVES, axis=0)


def turn(observations: np.ndarray) -> np.ndarray:
    """Toward nibbles, and away from what kills. Sectors 0 to 7 fan out to the right, and 15 to 8 to the left."""
    walls, body, nibbles = observations.reshape(-1, 3, 16).swapaxes(0, 1)
    appeal = nibbles - fears[:, :1] * walls**8 - fears[:, 1:] * body**8
    return 4 * (appeal[:, :8].sum(axis=1) - appeal[:, 8:].sum(axis=1))


envs = gymnasium.make_vec("snakepit/Arena-v0", len(fears), action_repeat=2)
observations, _ = envs.reset(seed=0)
eaten, alive = np.zeros(len(fears)), np.ones(len(fears), bool)
while alive.any():
    observations, rewards, terminated, truncated, _ = envs.step(turn(observations))
    eaten += rewards * alive
    alive &= ~(terminated | truncated)

means = eaten.reshape(len(choices), LIVES).mean(axis=1)
print(
    f"With no fear it eats {means[0]:.1f}, and with the weights {choices[means.argmax()]} {means.max():.1f}"
)
