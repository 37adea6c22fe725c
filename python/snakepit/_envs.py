"""The worlds as Gymnasium environments."""

import json
from collections.abc import Sequence
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from _snakepit import native

from ._convert import floats, to_json, unsigned

Observations: TypeAlias = NDArray[np.float32]
Info: TypeAlias = dict[str, Any]

RENDER_MODES = ("rgb_array",)


class Batch:
    """What a single environment and a vector of them have in common."""

    #: Every rule of its world, with the defaults filled in.
    rules: dict[str, Any]
    #: What `info["ending"]` is an index into.
    endings: tuple[str, ...]
    #: The name of each discrete action, or of each part of a continuous one.
    action_names: tuple[str, ...]
    metadata: dict[str, Any]
    render_mode: str | None

    def _open(
        self, world: str, rules: Info, count: int, render_mode: str | None, **options: Any
    ) -> tuple["Box[Any]", gymnasium.Space[Any]]:
        """Returns one environment's spaces of observations and actions."""
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(f"expected the render mode 'rgb_array' or None, found {render_mode!r}")
        spec = native.World(world, to_json(rules))
        self._envs = envs = native.Envs.open(spec, unsigned(count, "num_envs"), to_json(options))
        self.rules, self.endings = json.loads(spec.rules), tuple(spec.endings)
        self.action_names, self.render_mode = tuple(envs.actions), render_mode
        frames = max(1, round(spec.steps_per_second / options["action_repeat"]))
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": frames}
        (low, high), width = spec.bounds, len(envs.actions)
        return Box(low, high, (spec.inputs,)), Discrete(width) if envs.is_discrete else Box(
            -1.0, 1.0, (width,)
        )


class Env(Batch, gymnasium.Env[Observations, Any]):
    """One environment, as `gymnasium.make` gives it.

    After `reset(seed=s)` it plays in turn the episodes of `snakepit eval --seed s`. At an ending, `info` has
    the episode's `result` and `ending`.

    Args:
        world: `arena`, `grid`, `tank` or `virus`.
        render_mode: `rgb_array` needs a GPU adapter, which may be a software one, and no display.
        continuous: `False` makes the arena's turn a choice of -1, 0 and 1. A continuous turn is clipped.
        action_repeat: The ticks for which an action is held.
        rules: Keys of the world's table in a config, such as `nibbles=8`.
    """

    metadata = {"render_modes": list(RENDER_MODES)}  # noqa: RUF012

    def __init__(
        self,
        world: str = "arena",
        *,
        render_mode: str | None = None,
        continuous: bool | None = None,
        action_repeat: int = 1,
        **rules: Any,
    ) -> None:
        options = {"continuous": continuous, "action_repeat": action_repeat, "autoreset": "Disabled"}
        observations, self.action_space = self._open(world, rules, 1, render_mode, threads=1, **options)
        self.observation_space, self._shape = observations, observations.shape

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        """Starts the first episode of a seed, or else the next."""
        seed = None if seed is None else unsigned(seed, "seed")
        super().reset(seed=seed)
        observation = np.empty(self._shape, np.float32)
        self._envs.reset([seed], None, observation)
        return observation, {}

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, Info]:
        """Plays a step. After an ending it needs a reset."""
        observation = np.empty(self._shape, np.float32)
        reward, terminated, truncated, end = self._envs.step_one(floats(action, "an action"), observation)
        return observation, reward, terminated, truncated, {"result": end[0], "ending": end[1]} if end else {}

    def render(self) -> Any:
        """A picture of the shape (height, width, 3), if there is a render mode."""
        return self._envs.render(0) if self.render_mode else None


class VectorEnv(Batch, gymnasium.vector.VectorEnv[Observations, Any, Any]):
    """Environments that are stepped together with the GIL released, as `gymnasium.make_vec` gives them.

    It gives the same arrays as a `SyncVectorEnv` of `Env`s, whose arguments it also takes.

    Args:
        autoreset_mode: A `gymnasium.vector.AutoresetMode`, or its value.
        threads: The default is one for each core. A batch of up to 256 uses only the caller's.
        copy: With `False`, every call returns the same array of observations, written anew.
    """

    metadata = {"render_modes": list(RENDER_MODES), "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        world: str = "arena",
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
        copy: bool = True,
        render_mode: str | None = None,
        continuous: bool | None = None,
        action_repeat: int = 1,
        **rules: Any,
    ) -> None:
        mode = AutoresetMode(autoreset_mode)
        options = {"continuous": continuous, "action_repeat": action_repeat, "autoreset": mode.value}
        observation, action = self._open(world, rules, num_envs, render_mode, threads=threads, **options)
        self.num_envs, self.metadata["autoreset_mode"] = num_envs, mode
        self.single_observation_space, self.observation_space = (
            observation,
            batch_space(observation, num_envs),
        )
        self.single_action_space, self.action_space = action, batch_space(action, num_envs)
        self._shape = (num_envs, *observation.shape)
        self._action_shapes = (self.action_space.shape, (num_envs,), (num_envs, 1))
        self._kept = None if copy else np.empty(self._shape, np.float32)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Starts an episode in each, or in those that `options["reset_mask"]` picks.

        As in Gymnasium, one seed `s` gives environment `i` the seed `s + i`.
        """
        if isinstance(seed, int | np.integer):
            first = unsigned(seed, "seed")
            super().reset(seed=first)
            seed = range(first, first + self.num_envs)
        seeds = None if seed is None else [None if one is None else unsigned(one, "seed") for one in seed]
        if (mask := (options or {}).get("reset_mask")) is not None:
            mask = np.ascontiguousarray(mask)
            if mask.dtype != bool or mask.shape != (self.num_envs,):
                raise ValueError(
                    f"expected a `reset_mask` of {self.num_envs} bools, found {mask.dtype} {mask.shape}"
                )
        observations = self._observations()
        self._envs.reset(seeds, mask, observations)
        return observations, {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        """Plays a step in each. If it raises an exception, none has moved."""
        values = floats(actions, "actions")
        if values.shape not in self._action_shapes:
            raise ValueError(f"expected actions of the shape {self.action_space.shape}, found {values.shape}")
        observations = self._observations()
        (rewards, terminated, truncated), ended = self._envs.step(values, observations)
        info = {} if ended is None else self._info(terminated | truncated, *ended)
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        """A picture of each, if there is a render mode."""
        return tuple(map(self._envs.render, range(self.num_envs))) if self.render_mode else None

    def _observations(self) -> Observations:
        return np.empty(self._shape, np.float32) if self._kept is None else self._kept

    def _info(
        self,
        done: NDArray[np.bool_],
        indices: NDArray[np.intp],
        results: NDArray[np.float64],
        endings: NDArray[np.uint8],
        finals: Observations,
    ) -> Info:
        """The infos of those that have ended, in Gymnasium's layout: a column and a mask for each key."""
        info: Info = {"result": np.zeros(self.num_envs), "_result": done}
        info["ending"], info["_ending"] = np.zeros(self.num_envs, int), done.copy()
        info["result"][indices], info["ending"][indices] = results, endings
        if self.metadata["autoreset_mode"] is not AutoresetMode.SAME_STEP:
            return info
        column = np.empty(self.num_envs, object)
        for index, final in zip(indices.tolist(), finals, strict=True):
            column[index] = final
        return {
            "final_obs": column,
            "_final_obs": done.copy(),
            "final_info": info,
            "_final_info": done.copy(),
        }
