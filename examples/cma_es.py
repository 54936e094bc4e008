"""CMA-ES on one body, with a reward of one's own: the zoo's quadruped learns to turn on the spot.

pip install . cma && python examples/cma_es.py && sphyl render spinner.json -o spinner.gif
"""

import argparse

import cma
import numpy as np
import sphyl


def turning(measures: dict[str, float], trajectory: sphyl.Trajectory) -> float:
    """Radians a second about the vertical, while it stays upright and where it is."""
    w, x, y, z = trajectory.link_orientations[:, 0].T
    yaw = np.unwrap(np.arctan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)))
    rate = abs(yaw[-1] - yaw[0]) / trajectory.time[-1]
    return float(rate * max(0, measures["uprightness"]) ** 4 / (1 + measures["max_distance"]))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--iterations", type=int, default=80)
parser.add_argument("--batch", type=int, default=48)
parser.add_argument("--duration", type=float, default=6, help="of a trial, in seconds")
args = parser.parse_args()

body = sphyl.Creature("quadruped").with_settings({"trial.duration": args.duration})
print(f"before: {sphyl.evaluate(body, fitness=turning)['fitness']:.3f}")
options = {"popsize": args.batch, "seed": 1, "verbose": -9}
search = cma.CMAEvolutionStrategy(body.parameters, 0.2, options)
for iteration in range(args.iterations):
    tries = search.ask()
    rows = sphyl.evaluate([body.with_parameters(it) for it in tries], fitness=turning)
    search.tell(tries, [-row["fitness"] for row in rows])
    print(f"iteration {iteration}: {-search.result.fbest:.3f}")

body.with_parameters(search.result.xbest).save("spinner.json")
