"""Steps a second from Python, beside the same steps in Rust, and beside Jumanji's Snake if that is installed.

    pip install . jumanji && python python/benchmark.py

It runs on Linux, with cargo. As in `benches/envs.rs`, a model chooses the actions, and only the steps are timed.
"""

import importlib.util
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

import snakepit

ROOT = Path(__file__).parents[1]
SHORT = ROOT / "genomes/timid.dna"
ENVS = 4096
WARM_UP_TICKS = 3000
CORES = sorted(os.sched_getaffinity(0))


def stepper(model: str | Path, count: int | None, threads: int = 1) -> Callable[[], float]:
    """A function that gives the steps a second of a batch, or of a single environment, for a moment."""
    policy = snakepit.load(model)
    name = f"snakepit/{policy.world.title()}-v0"
    if count is None:
        envs = gymnasium.make(name, **policy.rules)
    else:
        envs = gymnasium.make_vec(name, count, threads=threads, **policy.rules)
    observations, _ = envs.reset(seed=0)

    def step() -> float:
        nonlocal observations
        actions = policy(observations)
        started = time.perf_counter()
        observations, *_, info = envs.step(actions)
        if count is None and info:
            observations, _ = envs.reset()
        return time.perf_counter() - started

    def rate() -> float:
        steps, seconds = 0, 0.0
        while seconds < 0.2:
            steps, seconds = steps + (count or 1), seconds + step()
        return steps / seconds

    for _ in range(WARM_UP_TICKS // (25 if policy.world == "virus" else 1)):
        step()
    return rate


def medians(*rates: Callable[[], float]) -> list[float]:
    """They take turns, so that a busy moment slows them all."""
    return [
        statistics.median(column)
        for column in zip(*[[rate() for rate in rates] for _ in range(9)], strict=True)
    ]


def in_rust(name: str) -> float:
    line = ["cargo", "bench", "--bench", "envs", "--", f"{name}/step", "--output-format", "bencher"]
    printed = subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    return ENVS * 1e9 / float(re.findall(r"([\d,]+) ns/iter", printed)[0].replace(",", ""))


def jumanji_snake() -> Callable[[], float]:
    """Compiled, with 50 steps to a call, and with its observations computed."""
    import jax
    import jumanji.wrappers

    env = jumanji.wrappers.VmapAutoResetWrapper(jumanji.make("Snake-v1"))
    state, _ = jax.jit(env.reset)(jax.random.split(jax.random.PRNGKey(0), ENVS))
    actions = jax.random.randint(jax.random.PRNGKey(1), (50, ENVS), 0, 4)

    def step(carried: Any, action: Any) -> Any:
        state, timestep = env.step(carried[0], action)
        return (state, timestep.observation.grid), timestep.reward

    grid = jax.jit(env.step)(state, actions[0])[1].observation.grid
    play = jax.jit(lambda: jax.lax.scan(step, (state, grid), actions))

    def rate() -> float:
        started = time.perf_counter()
        jax.block_until_ready(play())
        return actions.size / (time.perf_counter() - started)

    rate()
    return rate


def evaluators(folder: str) -> list[Callable[[], float]]:
    """The steps a second of 256 genomes in `evaluate`, and in a whole process of `snakepit eval`."""
    genomes = snakepit.load("champion").genome + np.random.default_rng(0).normal(0, 3, (256, 1091))
    names = [f"{folder}/{index}.safetensors" for index in range(len(genomes))]
    for genome, name in zip(genomes, names, strict=True):
        snakepit.save(genome, name)
    line = [
        Path(sys.executable).with_name("snakepit"),
        "eval",
        *names,
        "--episodes=2",
        "--threads=1",
        "--backend=cpu",
        "--json",
    ]

    def ours() -> float:
        started = time.perf_counter()
        return snakepit.evaluate(genomes, 2, backend="cpu", threads=1).ticks.sum() / (
            time.perf_counter() - started
        )

    def theirs() -> float:
        started = time.perf_counter()
        rows = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["models"]
        return sum(2 * row["mean_ticks"] for row in rows) / (time.perf_counter() - started)

    return [ours, theirs]


def report(what: str, ours: float, other: str, theirs: float) -> None:
    print(
        f"{what:32} {ours / 1e6:8.3f}M  {ours / theirs:6.2f} times {other}, at {theirs / 1e6:.3f}M",
        flush=True,
    )


def main() -> None:
    subprocess.run(["cargo", "bench", "--bench", "envs", "--no-run"], cwd=ROOT, check=True)
    if len(CORES) > 1:
        two, one = medians(stepper(SHORT, ENVS, threads=2), stepper(SHORT, ENVS))
        report("short, two threads", two, "one thread", one)
    os.sched_setaffinity(0, CORES[:1])
    batch = stepper(SHORT, ENVS)
    whole, few, single = medians(batch, stepper(SHORT, 64), stepper(SHORT, None))
    report("short, 64 environments", few, "4,096", whole)
    report("short, one environment", single, "4,096", whole)
    for name in ["short", "champion-neat", "champion-dqn", "champion-tank", "champion-virus"]:
        rate = batch if name == "short" else stepper(name, ENVS)
        rust = in_rust(name)
        report(name, *medians(rate), "the Rust step", rust)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = medians(*evaluators(folder))
    report("evaluate, 256 genomes", ours, "snakepit eval", theirs)
    if importlib.util.find_spec("jumanji"):
        ours, theirs = medians(batch, jumanji_snake())
        report("short", ours, "Jumanji's Snake", theirs)


if __name__ == "__main__":
    main()
