"""Fast Gymnasium environments, and GPU evaluation of whole populations.

Importing it registers `snakepit/Arena-v0`, `snakepit/Grid-v0`, `snakepit/Tank-v0` and `snakepit/Virus-v0`.
"""

import gymnasium

from _snakepit import native

from ._envs import Env, VectorEnv
from ._evaluate import Outcomes, evaluate
from ._policy import Policy, genome_size, load, save
from ._train import Run, train

__all__ = [
    "Env",
    "Outcomes",
    "Policy",
    "Run",
    "VectorEnv",
    "evaluate",
    "genome_size",
    "load",
    "save",
    "train",
]
__version__ = native.VERSION

for _world in native.worlds():
    gymnasium.register(
        f"snakepit/{_world.title()}-v0",
        entry_point="snakepit:Env",
        vector_entry_point="snakepit:VectorEnv",
        kwargs={"world": _world},
    )
