"""What the tests share."""

import json
import os
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import snakepit

# Every pair of spaces, under rules whose episodes are short.
WORLDS = {
    "arena": ("Arena", {"width": 400, "height": 300, "nibbles": 8, "max_ticks": 60}),
    "discrete": ("Arena", {"width": 400, "height": 300, "continuous": False, "action_repeat": 4}),
    "grid": ("Grid", {"width": 5, "height": 4}),
    "grid-14": ("Grid", {"inputs": 14}),
    "tank": ("Tank", {"width": 400, "height": 400, "cooling": 0.7, "action_repeat": 8}),
    "article": (
        "Tank",
        {"controls": "article", "opponent": ["champion-tank", "tank:random"], "action_repeat": 32},
    ),
    "virus": ("Virus", {"speed": 0.02}),
}


class World:
    def __init__(self, name, arguments):
        self.id, self.arguments = f"snakepit/{name}-v0", arguments

    def one(self, **more):
        return gymnasium.make(self.id, **self.arguments, **more)

    def many(self, count, **more):
        return gymnasium.make_vec(self.id, count, **self.arguments, **more)


@pytest.fixture(params=WORLDS)
def world(request):
    return World(*WORLDS[request.param])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def adapter():
    """Skips a test on a machine with no GPU adapter, but never in CI."""
    try:
        snakepit.evaluate(np.zeros((1, 1091)), backend="gpu", max_ticks=1)
    except RuntimeError as error:
        if "CI" in os.environ:
            raise
        pytest.skip(str(error))


def command(*arguments):
    """Runs the `snakepit` command, and returns the JSON that it prints, if any."""
    line = [sys.executable, "-c", "import sys, _snakepit; sys.exit(_snakepit.main())", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) if "--json" in arguments else None
