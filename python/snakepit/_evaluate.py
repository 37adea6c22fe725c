"""Whole episodes of a whole population, in one call."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _snakepit import native

from ._convert import StrPath, genes, to_json, unsigned
from ._policy import Policy, load

MAX_OPEN = 8

#: By process, since a fork has none of its parent's threads or devices, and must not even close them.
_open: dict[int, dict[tuple[str, str, str], native.Backend]] = {}


@dataclass(frozen=True)
class Outcomes:
    """How some episodes went. Each array has a row for each policy, and a column for each episode."""

    #: What `snakepit eval` averages, such as the nibbles eaten.
    results: NDArray[np.float64]
    #: The steps that each lasted.
    ticks: NDArray[np.int64]
    #: Indices into `ending_names`. A win is 0.
    endings: NDArray[np.uint8]
    #: What snakepit's own evolution ranks by: the result, with some credit that breaks its ties.
    fitness: NDArray[np.float64]
    ending_names: tuple[str, ...]
    #: The hardware that played them.
    backend: str


def evaluate(
    population: ArrayLike | Sequence[StrPath | Policy] | StrPath | Policy,
    episodes: int = 1,
    seed: int = 0,
    *,
    world: str | None = None,
    backend: str = "auto",
    threads: int | None = None,
    adapter: str | None = None,
    **rules: Any,
) -> Outcomes:
    """Plays each policy on the episodes of `snakepit eval --seed`. Every backend gives the same outcomes.

    The threads and devices stay open for later calls with the same rules and hardware.

    Args:
        population: Genomes of the shape (P, `genome_size`), or one or more models as `load` takes them. Genes
            are int8. Any numbers but bytes are rounded, and clipped to -128..127.
        world: The default is the models' own, or the arena for genomes.
        backend: `auto`, `cpu`, `gpu` or `gpu-resident`.
        threads: The default is one for each core.
        adapter: A GPU's number in `snakepit devices`, or part of its name.
        rules: Keys of the world's table in a config, such as `nibbles=8`, and for genomes its `network` table.
    """
    kinds = (str, os.PathLike, Policy)
    given: Any = [population] if isinstance(population, kinds) else population
    groups: list[tuple[native.World, NDArray[np.uint8] | list[native.Model]]]
    if isinstance(given, Sequence) and given and isinstance(given[0], kinds):
        models = [load(model, world, **rules)._model for model in given]
        groups = [(spec, list(alike)) for spec, alike in groupby(models, lambda model: model.world)]
        if not all(spec.is_game_of(groups[0][0]) for spec, _ in groups):
            raise ValueError(
                "the models have different worlds or rules; give the rules, or evaluate them apart"
            )
    else:
        spec = native.World(world or "arena", to_json(rules))
        groups = [(spec, genes(given, spec.genome_size, dimensions=2))]
    episodes, seed = unsigned(episodes, "episodes"), unsigned(seed, "seed")
    hardware = to_json({"backend": backend, "threads": threads, "adapter": adapter})
    played = []
    for spec, policies in groups:
        opened = _backend(spec, hardware, len(policies) * episodes)
        played.append(opened.play(policies, episodes, seed))
    columns = (np.concatenate(column).reshape(-1, episodes) for column in zip(*played, strict=True))
    results, ticks, endings, fitness = columns
    return Outcomes(results, ticks, endings, fitness, tuple(spec.endings), opened.describe())


def _backend(world: native.World, hardware: str, episodes: int) -> native.Backend:
    """One of the most recently used, or a new one."""
    ours, key = _open.setdefault(os.getpid(), {}), (world.name, world.rules, hardware)
    ours[key] = backend = ours.pop(key, None) or native.Backend(world, hardware, episodes)
    for oldest in list(ours)[:-MAX_OPEN]:
        ours.pop(oldest, None)
    return backend
