"""`.ci/run python_sb3` runs these. PyTorch is too large for every change."""

import numpy as np
import pytest
import sphyl

pytest.importorskip("stable_baselines3")

from sphyl.sb3 import make_vec_env
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize


def test_it_steps_as_their_own_vector_of_single_environments_does():
    ours = make_vec_env("Hopper-v5", 4, seed=3, max_episode_steps=17)
    theirs = DummyVecEnv([lambda: sphyl.make("Hopper-v5", max_episode_steps=17)] * 4)
    theirs.seed(3)
    np.testing.assert_equal(ours.reset(), theirs.reset())
    cut = set()
    for actions in np.random.default_rng(0).uniform(-1, 1, (80, 4, 3)):
        (*got, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(got, expected)
        for index in got[2].nonzero()[0]:
            assert infos[index].pop("episode")["l"] <= 17
            np.testing.assert_equal(infos[index], their_infos[index])
            cut.add(infos[index]["TimeLimit.truncated"])
    assert cut == {True, False}


def test_ppo_learns_on_it():
    envs = VecNormalize(make_vec_env("Hopper-v5", 16, seed=0))
    agent = PPO("MlpPolicy", envs, n_steps=128, batch_size=256, seed=0, device="cpu").learn(20_000)
    # Random actions earn about 20.
    assert evaluate_policy(agent, envs, 16)[0] > 100
