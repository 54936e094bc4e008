"""MAP-Elites over bodies: pyribs keeps the map, and Sphyl varies and scores the creatures.

    pip install . ribs && python examples/map_elites.py

It looks for the fastest swimmer of each number of parts and each length.
"""

import argparse

import numpy as np
import sphyl
from ribs.archives import GridArchive

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=60)
parser.add_argument("--batch", type=int, default=256)
parser.add_argument("--duration", type=float, default=10, help="of a trial, in seconds")
args = parser.parse_args()

settings = {"trial.duration": args.duration, "confirm.enabled": False}
archive = GridArchive(
    solution_dim=(),
    dims=(12, 10),
    ranges=[(2, 14), (0, 5)],
    solution_dtype=object,
    seed=1,
)
creatures = sphyl.random(args.batch, task="swim", settings=settings, seed=1)
for iteration in range(args.iterations):
    rows = sphyl.evaluate(creatures)
    held = [index for index, row in enumerate(rows) if row["status"] == "ok"]
    archive.add(
        np.array([creatures[it] for it in held], dtype=object),
        [rows[it]["speed"] for it in held],
        [(rows[it]["parts"], rows[it]["body_length"]) for it in held],
    )
    stats = archive.stats
    print(f"{stats.num_elites} cells, fastest {stats.obj_max:.2f} m/s, QD {stats.qd_score:.3f}")
    creatures = sphyl.mutate(archive.sample_elites(args.batch)["solution"], seed=iteration)

elites = archive.data()
elites["solution"][elites["objective"].argmax()].save("fastest.json")
