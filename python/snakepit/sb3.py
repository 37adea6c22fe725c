"""A batch as a `VecEnv` of Stable-Baselines3, which must be installed."""

from collections.abc import Iterable, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common import vec_env

from ._envs import VectorEnv

Indices = int | Iterable[int] | None


class VecEnv(vec_env.VecEnv):
    """It takes the arguments of `snakepit.VectorEnv`. Wrap it in a `VecMonitor` to log its episodes.

    Attributes and methods are those of the whole batch, whichever environments are asked for.
    """

    def __init__(self, world: str = "arena", num_envs: int = 1, **arguments: Any) -> None:
        self.envs = envs = VectorEnv(world, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)
        self.metadata = dict(envs.metadata)

    def reset(self) -> NDArray[np.float32]:
        """Starts an episode in each, with the seeds of the last call of `seed`."""
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        """Keeps the actions for `step_wait`."""
        self._actions = actions

    def step_wait(
        self,
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.bool_], list[dict[str, Any]]]:
        """Plays a step in each, and resets those that end."""
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        done = terminated | truncated
        infos: list[dict[str, Any]] = [{"TimeLimit.truncated": cut} for cut in truncated.tolist()]
        for index in np.flatnonzero(done):
            infos[index]["terminal_observation"] = info["final_obs"][index]
            infos[index] |= {key: info["final_info"][key][index].item() for key in ("result", "ending")}
        return observations, rewards.astype(np.float32), done, infos

    def get_images(self) -> Sequence[NDArray[np.uint8] | None]:
        """A picture of each, if there is a render mode."""
        return self.envs.render() or [None] * self.num_envs

    def close(self) -> None:
        """Closes the batch."""
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        """The batch's attribute, once for each index."""
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        """Sets the batch's attribute."""
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Indices = None, **kwargs: Any) -> list[Any]:
        """Calls the batch's method once, and gives its result for each index."""
        result = getattr(self.envs, method_name)(*args, **kwargs)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(
        self, wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]], indices: Indices = None
    ) -> list[bool]:
        """No environment in a batch has a wrapper."""
        return [False for _ in self._get_indices(indices)]
