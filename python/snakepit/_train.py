"""Training with snakepit's own learners."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from _snakepit import native

from ._convert import StrPath, to_json
from ._policy import Policy, load

#: The keys of a config that are not names in Python.
RENAMED = {"from_": "from", "q_learning": "q-learning"}


@dataclass(frozen=True)
class Run:
    """A training run that has stopped."""

    folder: Path
    #: `finished`, `out_of_time`, `reached_target`, or `interrupted` by the callback.
    ending: str
    seed: int
    steps: int
    seconds: float
    #: There is none until the first round has ended.
    champion: Policy | None = field(repr=False)
    #: The rows of its `metrics.csv`.
    history: list[dict[str, float]] = field(repr=False)


def train(
    out: StrPath | None = None,
    *,
    config: StrPath | None = None,
    resume: StrPath | None = None,
    callback: Callable[[dict[str, float]], object] | None = None,
    **settings: Any,
) -> Run:
    """Trains as `snakepit train` does, into the same run folder.

    On Ctrl-C, or an exception in the callback, the run is saved before that is raised.

    Args:
        out: The folder. The default is the first of `runs/1`, `runs/2` and so on that is free.
        config: A TOML file of settings.
        resume: The folder of a run to go on with, whose budget and hardware alone can be set.
        callback: It gets each round's row of `metrics.csv`, and stops the run by returning a true value.
        settings: Keys of a config, such as `algorithm="es"`, `steps="64M"` or `rules={"nibbles": 8}`.
            `fork=folder` goes on from another run. Write `from_` for `from`, and `q_learning` for `q-learning`.
    """
    if resume is not None and (out, config) != (None, None):
        raise ValueError("a run that is resumed keeps its folder and its config")
    keys = to_json({RENAMED.get(key, key): value for key, value in settings.items()})
    on_round = None if callback is None else lambda row: callback(json.loads(row))
    run = json.loads(native.train(config, keys, out, resume, on_round))
    for note in run["notes"]:
        warnings.warn(note, stacklevel=2)
    folder = Path(run["run"])
    champion = load(folder.absolute()) if run["champion"] else None
    return Run(folder, run["ending"], run["seed"], run["steps"], run["seconds"], champion, run["history"])
