import os
import signal
from pathlib import Path

import pytest
import sphyl
from conftest import SMALL, files_of
from distributed import Client


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **loopback) as client:
        yield client


def test_evolution_and_training_write_the_files_of_one_thread(client):
    spread = {"executor": client.get_executor(), "chunksize": 8}
    evolution = SMALL | {"task": "walk"}
    assert files_of(sphyl.evolve(**evolution, **spread)) == files_of(
        sphyl.evolve(**evolution, threads=1)
    )
    training = {"population": 8, "generations": 2, "settings": {"search.optimiser.updates": 2}}
    assert files_of(sphyl.train("Hopper-v5", **training, **spread)) == files_of(
        sphyl.train("Hopper-v5", **training, threads=1)
    )


def test_a_worker_that_is_killed_midway_changes_nothing(client):
    champion, victim = Path("spread/best.json").absolute(), Path("victim").absolute()

    def deadly(measures):
        """The first worker to score anything after generation 0 dies in the middle of its task."""
        if champion.exists() and not victim.exists():
            victim.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return measures["distance"]

    workers = set(client.run(os.getpid).values())
    spread = sphyl.evolve(**SMALL, fitness=deadly, out="spread", executor=client, chunksize=8)
    assert int(victim.read_text()) in workers - set(client.run(os.getpid).values())
    alone = sphyl.evolve(**SMALL, fitness=lambda measures: measures["distance"], threads=1)
    assert files_of(spread) == files_of(alone)
