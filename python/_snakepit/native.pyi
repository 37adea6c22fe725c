from collections.abc import Callable, Sequence
from os import PathLike
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Path: TypeAlias = str | PathLike[str]
_Floats: TypeAlias = NDArray[np.float32]
_Doubles: TypeAlias = NDArray[np.float64]
_Flags: TypeAlias = NDArray[np.bool_]
_Bytes: TypeAlias = NDArray[np.uint8]
_Ended: TypeAlias = tuple[NDArray[np.intp], _Doubles, _Bytes, _Floats]

VERSION: str

class World:
    name: str
    rules: str
    inputs: int
    bounds: list[float]
    endings: list[str]
    steps_per_second: float
    genome_size: int
    def __init__(self, name: str, rules: str) -> None: ...
    def is_game_of(self, other: World) -> bool: ...

class Model:
    world: World
    is_discrete: bool
    genome: _Bytes | None
    memory: int
    @staticmethod
    def load(path: _Path, world: str | None) -> Model: ...
    @staticmethod
    def from_genome(world: World, genome: _Bytes, /) -> Model: ...
    def under(self, world: str | None, rules: str) -> Model: ...
    def act(self, observations: _Floats, memories: _Bytes | None) -> _Floats: ...
    def save(self, path: _Path) -> None: ...

class Envs:
    world: World
    actions: list[str]
    is_discrete: bool
    @staticmethod
    def open(world: World, count: int, options: str, /) -> Envs: ...
    def reset(
        self, seeds: Sequence[int | None] | None, mask: _Flags | None, observations: _Floats
    ) -> None: ...
    def step(
        self, actions: _Floats, observations: _Floats
    ) -> tuple[tuple[_Doubles, _Flags, _Flags], _Ended | None]: ...
    def step_one(
        self, action: _Floats, observation: _Floats
    ) -> tuple[float, bool, bool, tuple[float, int] | None]: ...
    def render(self, index: int) -> _Bytes: ...

class Backend:
    def __init__(self, world: World, hardware: str, episodes: int, /) -> None: ...
    def describe(self) -> str: ...
    def play(
        self, population: _Bytes | list[Model], episodes: int, seed: int
    ) -> tuple[_Doubles, NDArray[np.int64], _Bytes, _Doubles]: ...

def train(
    config: _Path | None,
    settings: str,
    out: _Path | None,
    resume: _Path | None,
    on_round: Callable[[str], object] | None,
) -> str: ...
def worlds() -> list[str]: ...
def quiet_variable() -> tuple[str, str] | None: ...
def main(arguments: list[str]) -> int: ...
