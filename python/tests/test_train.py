"""`train`, beside the command, and how it is stopped."""

import _thread
import csv
import signal
import threading
from pathlib import Path

import pytest
from conftest import command

import snakepit

SMALL = {"seed": 1, "population": 32, "rules": {"max_ticks": 300}, "champion": {"max_episodes": 8}}


@pytest.fixture(autouse=True)
def _heeding_ctrl_c():
    """A shell's background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def champion(folder):
    return Path(folder, "champion.safetensors").read_bytes()


def test_it_writes_the_folder_of_the_command_and_tells_of_every_round():
    rounds = []
    run = snakepit.train(steps="200k", callback=rounds.append, **SMALL)
    command("train", "--config", "runs/1/config.toml", "--out", "theirs")
    assert (run.folder, run.ending, champion(run.folder)) == (Path("runs/1"), "finished", champion("theirs"))
    assert {path.name for path in run.folder.iterdir()} == {path.name for path in Path("theirs").iterdir()}
    with open("runs/1/metrics.csv") as file:
        rows = [{key: float(figure) for key, figure in row.items()} for row in csv.DictReader(file)]
    assert rounds == run.history == rows
    assert run.champion.rules["max_ticks"] == 300
    with pytest.raises(ValueError, match="a run's files"):
        run.champion.save("runs/1/champion.safetensors")
    with pytest.raises(ValueError, match="theirs"):
        snakepit.train("theirs")


def test_a_run_that_is_stopped_in_any_way_goes_on_to_the_same_champion():
    def fail(row):
        raise KeyError(row["generation"])

    run = snakepit.train("run", steps="1G", callback=lambda row: row["generation"] == 2, **SMALL)
    assert (run.ending, len(run.history)) == ("interrupted", 2)
    with pytest.raises(KeyError, match="3"):
        snakepit.train(resume="run", callback=fail)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        snakepit.train(resume="run")
    steps = snakepit.train(resume="run", callback=bool).steps + 100_000
    snakepit.train(resume="run", steps=steps)
    assert champion("run") == champion(snakepit.train(steps=steps, **SMALL).folder)


def test_ctrl_c_stops_an_evaluation():
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.1, _thread.interrupt_main).start()
        snakepit.evaluate("champion", 1_000_000)
    assert snakepit.evaluate("champion").results.item() > 0


def test_settings_come_from_a_file_and_from_arguments():
    Path("my.toml").write_text("algorithm = 'q-learning'\nworld = 'grid'\n[es]\nsigma = 2")
    with pytest.warns(UserWarning, match="es.sigma"):
        run = snakepit.train(config="my.toml", steps=1, q_learning={"discount": 0.25})
    assert "discount = 0.25" in (run.folder / "config.toml").read_text()
    assert snakepit.train(from_="champion", steps=1, **SMALL).history[0]["mean_ticks"] > 250
    for settings, cause in [({"populaton": 3}, "populaton"), ({"resume": run.folder, "seed": 2}, "`seed`")]:
        with pytest.raises(ValueError, match=cause):
            snakepit.train(**settings)
