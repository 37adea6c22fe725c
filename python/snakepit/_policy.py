"""Models, as functions of observations."""

import json
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _snakepit import native

from ._convert import StrPath, floats, genes, to_json


class Policy:
    """A model and the rules that it is meant for, from `load` or `Policy.from_genome`."""

    def __init__(self, model: native.Model) -> None:
        self._model, self._inputs, self._is_discrete = model, model.world.inputs, model.is_discrete

    @classmethod
    def from_genome(cls, genome: ArrayLike, world: str = "arena", **rules: Any) -> "Policy":
        """The network of byte weights that `evaluate` makes of a genome."""
        spec = native.World(world, to_json(rules))
        return cls(native.Model.from_genome(spec, genes(genome, spec.genome_size, dimensions=1)))

    def __call__(self, observations: ArrayLike, memory: NDArray[np.uint8] | None = None) -> NDArray[Any]:
        """The action for an observation, or for each of a batch: those that it takes in `snakepit eval`.

        Args:
            memory: For a network that has one, `memory_size` bytes for each observation. They are updated in
                place, and must be set to zero for each new episode.
        """
        values = floats(observations, "observations")
        if values.shape[-1:] != (self._inputs,):
            raise ValueError(
                f"expected observations of the shape (..., {self._inputs}), found {values.shape}"
            )
        actions, batch = self._model.act(values, memory), values.shape[:-1]
        if self._is_discrete:
            return actions.astype(np.int64).reshape(batch)
        return actions.reshape(*batch, -1 if actions.size else 1)

    @property
    def world(self) -> str:
        """The name of its world."""
        return self._model.world.name

    @property
    def rules(self) -> dict[str, Any]:
        """Its rules, as the keyword arguments of an environment."""
        return dict(json.loads(self._model.world.rules))

    @property
    def memory_size(self) -> int:
        """How many activations its network passes from step to step."""
        return self._model.memory

    @property
    def genome(self) -> NDArray[np.int8] | None:
        """Its bytes, if it is a network of byte weights."""
        genome = self._model.genome
        return None if genome is None else genome.view(np.int8)

    def save(self, path: StrPath) -> None:
        """Writes a `.safetensors` file with its rules, which the `snakepit` command takes as a model."""
        self._model.save(path)


def load(model: StrPath | Policy, world: str | None = None, **rules: Any) -> Policy:
    """Loads a model file, the champion of a run folder, or a built-in model such as `champion`.

    Args:
        world: Where it plays, for a file that names no world and fits several.
        rules: Changes to its own rules.
    """
    own = model._model if isinstance(model, Policy) else native.Model.load(model, world)
    return Policy(own.under(world, to_json(rules)) if world or rules else own)


def save(genome: ArrayLike, path: StrPath, world: str = "arena", **rules: Any) -> None:
    """Writes one genome as a `.safetensors` model, for `snakepit view`, `render` and `eval`."""
    Policy.from_genome(genome, world, **rules).save(path)


def genome_size(world: str = "arena", **rules: Any) -> int:
    """The genes in a genome for a world: 1,091 in the arena."""
    return native.World(world, to_json(rules)).genome_size
