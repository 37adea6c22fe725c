"""Compares snakepit's tank world with Debian's Robocode. `.ci/robocode` runs it."""

import argparse
import itertools
import json
import math
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

JAR = "/usr/share/java/robocode.jar"
SAMPLES = ["Corners", "Crazy", "Fire", "RamFire", "SittingDuck", "SpinBot", "Tracker", "TrackFire", "Walls"]
OPPONENTS = ["Fire", "Walls", "SpinBot"]
# Its version was last checked in the far future, and a turn may take a second, so a busy machine skips none.
PROPERTIES = "robocode.versionchecked=01/01/2999 0:00:00\nrobocode.cpu.constant=1000000000\n"
OPENED = ["java.base/sun.net.www.protocol.jar", "java.base/java.lang.reflect", "java.desktop/sun.awt"]
# Combined standard errors.
TOLERANCE = 4


def run(*command):
    done = subprocess.run([str(part) for part in command], check=False, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def snakepit(*arguments):
    return run(os.environ["SNAKEPIT"], *arguments)


def ours(model, opponent, episodes, *flags):
    against = f"tank.opponent={opponent.lower()}"
    return json.loads(snakepit("eval", model, "--set", against, "--episodes", episodes, "--json", *flags))


def theirs(home, rounds, pairs, watch=True):
    options = [f"--add-opens={package}=ALL-UNNAMED" for package in OPENED]
    options += ["-Djava.awt.headless=true", "-Djava.security.manager=allow", f"-Dwatch={watch}"]
    options += [f"-DWORKINGDIRECTORY={home}", "-cp", f"{JAR}:{home}"]
    # Its threads hand over at every turn, which is fastest if none preempts another.
    printed = run("chrt", "--batch", 0, "java", *options, "Duels", home, rounds, *itertools.chain(*pairs))
    return [json.loads(line) for line in printed.splitlines() if line.startswith("{")]


def agrees(title, here, there):
    """Prints and judges the wins and the length of a round. Here, so many were played that one spread serves both."""
    wins, turns = zip(*there["rounds"])
    scale = math.sqrt(1 / len(wins) + 1 / here["episodes"])
    pooled = (sum(wins) + here["wins"] * here["episodes"]) / (len(wins) + here["episodes"])
    # One round is allowed for, since a rare loss is far from normal.
    wins_error = math.sqrt(pooled * (1 - pooled)) * scale + 1 / len(wins) / TOLERANCE
    gaps = [
        (statistics.mean(wins) - here["wins"]) / wins_error,
        (statistics.mean(turns) - here["mean_ticks"]) / (statistics.stdev(turns) * scale),
    ]
    is_close = max(map(abs, gaps)) < TOLERANCE
    print(
        f"{title:26} wins {here['wins']:6.1%} here, {statistics.mean(wins):6.1%} there ({gaps[0]:+.1f} s.e.); "
        f"turns {here['mean_ticks']:4.0f}, {statistics.mean(turns):4.0f} ({gaps[1]:+.1f} s.e.)",
        "" if is_close else "DIFFERENT",
        flush=True,
    )
    return is_close


def exports(home, arguments):
    models = {f"Model{index}": (model, OPPONENTS) for index, model in enumerate(arguments.model)}
    for opponent in [] if models else OPPONENTS:
        folder = home / opponent
        against = f"tank.opponent={opponent.lower()}"
        snakepit("train", "--algorithm", "q-learning", "--set", against, "--seed", 1, "--steps", "50M", "--out", folder)
        models[f"TableFor{opponent}"] = (folder, [opponent])
    if not arguments.model:
        models["Champion"] = ("champion-tank", OPPONENTS)
    (home / "robots/snakepit").mkdir()
    for name, (model, _) in models.items():
        source = home / f"robots/snakepit/{name}.java"
        snakepit("export", model, "-o", source)
        run("javac", "-Xlint:all,-path", "-Werror", "-cp", JAR, source)
    verdicts = []
    for name, (model, opponents) in models.items():
        pairs = [(f"snakepit.{name}*", f"sample.{opponent}") for opponent in opponents]
        for opponent, there in zip(opponents, theirs(home, arguments.rounds, pairs), strict=True):
            verdicts.append(agrees(f"{name}, {opponent}", ours(model, opponent, 4000), there))
    return all(verdicts)


def pairings(home, arguments):
    pairs = list(itertools.combinations(SAMPLES, 2))
    battles = theirs(home, arguments.rounds, [(f"sample.{a}", f"sample.{b}") for a, b in pairs])
    played = zip(pairs, battles, strict=True)
    verdicts = [agrees(f"{a}, {b}", ours(f"tank:{a.lower()}", b, 4000), there) for (a, b), there in played]
    return all(verdicts)


def timed(work):
    """What it returns, and the CPU seconds of the processes that it ran."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return work(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def speed(home, arguments):
    """Robocode is warmed up first, and is credited with the turns that it plays after each death."""
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    pairs = [("Fire", opponent) for opponent in ["Walls", "Walls", "SpinBot", "Crazy"]]
    battles = theirs(home, arguments.rounds, [(f"sample.{a}", f"sample.{b}") for a, b in pairs], watch=False)
    rates = [there["turns"] / there["seconds"] for there in battles[1:]]
    for (a, b), rate in zip(pairs[1:], rates, strict=True):
        here, seconds = timed(lambda a=a, b=b: ours(f"tank:{a.lower()}", b, 20_000, "--threads", 1))
        own = here["episodes"] * here["mean_ticks"] / seconds
        print(f"{a}, {b}: {own:,.0f} turns a second here, and {rate:,.0f} there: {own / rate:.0f} times")
    train = ["train", "--algorithm", "q-learning", "--steps", "30M", "--threads", 1, "--out", home / "run", "--json"]
    trained, seconds = timed(lambda: json.loads(snakepit(*train)))
    own = trained["steps"] / seconds
    print(f"q-learning: {own:,.0f} turns a second: {own / statistics.mean(rates):.0f} times the mean of those")
    return True


def main():
    checks = {check.__name__: check for check in [exports, pairings, speed]}
    parser = argparse.ArgumentParser(prog=".ci/robocode", description=__doc__)
    parser.add_argument("check", nargs="?", choices=checks, default="exports")
    parser.add_argument("--rounds", type=int, default=500, help="in each of Robocode's battles")
    parser.add_argument("--model", action="append", default=[], help="to export, in place of the usual ones")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        shutil.copytree("/usr/share/games/robocode/robots/sample", home / "robots/sample")
        (home / "config").mkdir()
        (home / "config/robocode.properties").write_text(PROPERTIES)
        run("javac", "-cp", JAR, "-d", home, Path(__file__).with_name("Duels.java"))
        sys.exit(0 if checks[arguments.check](home, arguments) else 1)


if __name__ == "__main__":
    main()
