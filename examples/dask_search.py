"""A (mu + lambda) search of your own, with its trials spread over a Dask cluster.

    python examples/dask_search.py --task walk --out champion.json

It starts a cluster on this machine. To use another, give its scheduler's address; `sphyl` must
then be installed on each worker. The result is the same for any number of workers.
"""

import argparse
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from distributed import Client

Json = dict[str, Any]
# Enough creatures to keep a worker's SIMD lanes full.
BATCH = 64


def sphyl(program: str, command: str, creatures: Sequence[Json] = ()) -> list[Json]:
    """Runs one command, with a line of JSON in for each creature, and gives its lines."""
    lines = "".join(json.dumps(creature) + "\n" for creature in creatures)
    replies = subprocess.check_output([program, *command.split()], input=lines, text=True)
    return [json.loads(reply) for reply in replies.splitlines()]


def score(batch: list[Json], program: str) -> list[float]:
    """Runs on a worker."""
    return [reply["fitness"] for reply in sphyl(program, "eval - --threads 1", batch)]


def search(client: Client, args: argparse.Namespace) -> Json:
    """The best quarter survives, and each survivor has four children."""
    start = f"random --count {args.population} --task {args.task} --seed {args.seed}"
    children = sphyl(args.sphyl, f"{start} --set trial.duration={args.duration}")
    parents: list[Json] = []
    for generation in range(args.generations):
        batches = [children[at : at + BATCH] for at in range(0, len(children), BATCH)]
        futures = client.map(score, batches, program=args.sphyl, pure=False)
        scores = [fitness for future in futures for fitness in future.result()]
        parents += [one | {"fitness": it} for one, it in zip(children, scores, strict=True)]
        parents.sort(key=lambda creature: -creature["fitness"])
        del parents[max(1, args.population // 4) :]
        print(f"generation {generation}: best {parents[0]['fitness']:.4f}", flush=True)

        seed = args.seed * args.generations + generation
        children = sphyl(args.sphyl, f"mutate - --count 4 --seed {seed}", parents)
        for child in children:
            # Only a child that would survive is worth its confirming trials.
            child["bars"]["fitness"] = parents[-1]["fitness"]
    return parents[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sphyl", default="sphyl", help="the program")
    parser.add_argument("--scheduler", help="such as tcp://HOST:8786")
    parser.add_argument("--workers", type=int, help="of the local cluster; one for each core")
    parser.add_argument("--task", default="swim")
    parser.add_argument("--duration", type=float, default=10)
    parser.add_argument("--population", type=int, default=512)
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("champion.json"))
    args = parser.parse_args()

    local = {"n_workers": args.workers, "threads_per_worker": 1}
    local |= {"host": "127.0.0.1", "dashboard_address": None}
    cluster = {"address": args.scheduler} if args.scheduler else local
    with Client(**cluster) as client:  # type: ignore[no-untyped-call, unused-ignore]
        args.out.write_text(json.dumps(search(client, args)) + "\n")


if __name__ == "__main__":
    main()
