"""PPO from Stable-Baselines3 learns in Sphyl, and is then tried in Gymnasium's MuJoCo too.

pip install ".[sb3]" "gymnasium[mujoco]" && python examples/ppo.py
"""

import argparse
import time

from sphyl.sb3 import make_vec_env
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecNormalize

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--task", default="Hopper-v5")
parser.add_argument("--steps", type=int, default=2_000_000)
parser.add_argument("--seed", type=int, default=1)
args = parser.parse_args()

envs = VecNormalize(make_vec_env(args.task, n_envs=64, seed=args.seed, threads=1))
agent = PPO("MlpPolicy", envs, n_steps=128, batch_size=1024, seed=args.seed, device="cpu")
started = time.perf_counter()
agent.learn(args.steps)
print(f"{args.steps:,} steps in {time.perf_counter() - started:.0f} s")

for engine, fresh in [
    ("Sphyl", make_vec_env(args.task, n_envs=16, seed=1000)),
    ("MuJoCo", env_util.make_vec_env(args.task, n_envs=16, seed=1000)),
]:
    unseen = VecNormalize(fresh, training=False)
    unseen.obs_rms = envs.obs_rms
    mean, deviation = evaluate_policy(agent, unseen, n_eval_episodes=32)
    print(f"return in {engine}: {mean:.0f} ± {deviation:.0f}")
