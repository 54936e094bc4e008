import signal
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sphyl
from conftest import DOG, SMALL, SMALL_FLAGS, command, files_of

TRAINING = {"trial.duration": 0.5, "trial.starts": 2, "search.optimiser.updates": 2}


def travel(measures, trajectory):
    return np.ptp(trajectory.centre_of_mass[:, 0]) / measures["body_length"]


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2) as pool:
        yield pool


@pytest.mark.parametrize(
    ("named", "settings"),
    [
        ({"task": "walk"}, {}),
        ({"task": "follow-swim"}, {}),
        ({"task": "compete"}, {}),
        ({"task": "compete"}, {"compete.pairing": "knockout", "trial.speed_limit": 3}),
        ({"preset": "menagerie"}, {}),
        ({"preset": "golem"}, {"search.method": "map-elites"}),
        ({"preset": "framsticks"}, {"search.learning.tries": 1}),
    ],
)
def test_evolve_writes_the_commands_files_with_or_without_an_executor(named, settings, processes):
    flags = [f"--{key}={value}" for key, value in named.items()]
    flags += [f"--set={key}={value}" for key, value in settings.items()]
    command("evolve", *SMALL_FLAGS, *flags, "--out=command", "--threads=1")
    arguments = SMALL | named | {"settings": SMALL["settings"] | settings}
    assert files_of(sphyl.evolve(**arguments, out="alone")) == files_of("command")
    spread = sphyl.evolve(**arguments, out="spread", executor=processes, chunksize=7)
    assert files_of(spread) == files_of("command")


@pytest.mark.filterwarnings("ignore:.*position servos")
@pytest.mark.parametrize("body", [DOG, "tadpole", "Hopper-v5"])
def test_train_writes_the_commands_files_with_or_without_an_executor(body, processes):
    arguments = {"population": 6, "generations": 3, "settings": TRAINING}
    alone = sphyl.train(body, **arguments, out="alone")
    spread = sphyl.train(body, **arguments, out="spread", executor=processes, chunksize=4)
    assert files_of(spread) == files_of(alone)
    if body != "Hopper-v5":
        flags = [f"--set={key}={value}" for key, value in TRAINING.items()]
        command("train", body, "--population=6", "--generations=3", *flags, "--out=command")
        assert files_of(alone) == files_of("command")


def test_a_run_is_read_and_founds_another():
    run = sphyl.evolve(**SMALL)
    assert run.path == Path("runs/swim-001").absolute()
    pd.testing.assert_frame_equal(pd.DataFrame(run.stats), pd.read_csv(run.path / "stats.csv"))
    assert run.champion.fitness == run.stats[-1]["best"] == sphyl.evaluate(run)["fitness"] > 0
    assert len(run.population) == run.settings["population"] == 24
    with pytest.raises(ValueError, match="already holds.* force=True"):
        sphyl.evolve(**SMALL, out=run)
    later = sphyl.evolve(**SMALL, founders=run.champion, out=run, force=True)
    assert later.stats[0]["best"] > 0 and later.settings["founders"]


def test_a_pond_is_refused_before_it_makes_a_folder():
    with pytest.raises(ValueError, match="pond"):
        sphyl.evolve(task="pond", out="pond")
    assert not Path("pond").exists()


def test_a_function_selects_as_the_same_formula_does():
    formula = sphyl.evolve(**SMALL, fitness="path_length / mass")
    function = sphyl.evolve(**SMALL, fitness=lambda it: it["path_length"] / it["mass"])
    assert function.stats == formula.stats
    training = {"population": 6, "generations": 3, "settings": TRAINING}
    formula = sphyl.train("tadpole", **training, fitness="path_length")
    function = sphyl.train("tadpole", **training, fitness=lambda it: it["path_length"])
    assert function.stats == formula.stats


def test_a_run_resumes_whole_after_its_function_raises(processes):
    unbroken, calls = sphyl.evolve(**SMALL, fitness=travel), iter(range(60))

    def failing(measures, trajectory):
        return travel(measures, trajectory) if next(calls, None) is not None else 1 / 0

    with pytest.raises(ZeroDivisionError):
        sphyl.evolve(**SMALL, fitness=failing, out="broken")
    assert 0 < len(sphyl.Run("broken").stats) < 3
    with pytest.raises(KeyError, match="no_such"):
        sphyl.resume("broken", fitness=lambda it: it["no_such"], executor=processes)
    before = files_of("broken")
    with pytest.raises(ValueError, match="it reads a Python function"):
        sphyl.resume("broken", generations=9)
    for refused in (["resume", "broken"], ["train", "broken", "--out=broken", "--force"]):
        assert "Python function" in command(*refused, code=2).stderr
    assert files_of("broken") == before
    assert "Python function" in command("eval", "broken").stderr

    with ThreadPoolExecutor(2) as threads:
        resumed = sphyl.resume("broken", fitness=travel, executor=threads)
    assert files_of(resumed) == files_of(unbroken)
    assert sphyl.evaluate(resumed, fitness=travel)["fitness"] == resumed.champion.fitness


def test_a_fitness_that_is_never_over_0_is_pointed_out():
    with pytest.warns(UserWarning, match="under 0 counts as 0") as caught:
        sphyl.evolve(**SMALL, fitness=lambda it: -it["mass"])
    assert caught[0].filename == __file__


def test_a_progress_bar_counts_the_generations(capsys):
    sphyl.evolve(**SMALL, progress=True)
    assert "3/3" in capsys.readouterr().err


def interrupt(words, has_begun):
    """Presses Ctrl-C once the work has begun, and gives what the process said."""
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    words = [sys.executable, *words]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, preexec_fn=default) as process:  # noqa: PLW1509
        try:
            while not has_begun():
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.02)
            time.sleep(0.2)
            process.send_signal(signal.SIGINT)
            return process.communicate(timeout=60)[1]
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (
            ["-c", f"import sphyl; sphyl.evolve(**{SMALL | {'generations': 10**6}}, out='run')"],
            "KeyboardInterrupt",
        ),
        (
            [
                "-m",
                "sphyl",
                "evolve",
                "--population=24",
                "--generations=1000000",
                *SMALL_FLAGS[2:],
                "--out=run",
            ],
            "interrupted",
        ),
    ],
)
def test_ctrl_c_leaves_a_run_that_resumes(words, said):
    assert said in interrupt(words, Path("run/best.json").exists)
    total = len(sphyl.Run("run").stats) + 1
    unbroken = sphyl.evolve(**SMALL | {"generations": total})
    assert files_of(sphyl.resume("run", generations=total)) == files_of(unbroken)


@pytest.mark.parametrize(
    "work",
    [
        "sphyl.Batch('eel').step(steps=10**11)",
        "sphyl.evaluate(['eel'] * 99, settings={'trial.duration': 86400})",
    ],
)
def test_ctrl_c_ends_other_long_work(work):
    script = f"import sphyl; open('begun', 'w'); {work}"
    assert "KeyboardInterrupt" in interrupt(["-c", script], Path("begun").exists)
