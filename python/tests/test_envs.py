import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import sphyl
from conftest import MODELS, ROOT
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv, VectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics

TASKS = ["Swimmer-v5", "Hopper-v5", "HalfCheetah-v5", "Walker2d-v5", "Ant-v5", "Humanoid-v5"]
DOG = str(ROOT / "examples" / "dog.xml")


@pytest.mark.filterwarnings("ignore:.*(infinity|symmetric and normalized)")
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("body", [*TASKS, "eel", DOG])
def test_gymnasiums_checker_passes(body):
    check_env(sphyl.make(body, render_mode="rgb_array", width=48, height=32).unwrapped)


@pytest.mark.parametrize("task", TASKS)
def test_a_step_is_gymnasiums_own(task):
    ours, theirs = gymnasium.make(f"sphyl/{task}").unwrapped, gymnasium.make(task).unwrapped
    assert (ours.observation_space, ours.action_space) == (
        theirs.observation_space,
        theirs.action_space,
    )
    assert ours.dt == pytest.approx(theirs.dt)
    first, _ = ours.reset(seed=3)
    theirs.reset()
    theirs.set_state(ours.batch.qpos[0], ours.batch.qvel[0])
    motion = theirs.model.nv + theirs.model.nq - 2
    assert first[:motion] == pytest.approx(theirs._get_obs()[:motion], abs=1e-2)

    ours.action_space.seed(1)
    action = 0.2 * ours.action_space.sample()
    observation, reward, ended, _, info = ours.step(action)
    expected, their_reward, their_end, _, their_info = theirs.step(action)
    positions = theirs.model.nq - 2
    assert observation[:positions] == pytest.approx(expected[:positions], abs=0.06)
    assert (reward, ended) == (pytest.approx(their_reward, abs=0.1), their_end)
    assert info["reward_ctrl"] == pytest.approx(their_info["reward_ctrl"], rel=1e-5)
    assert reward == pytest.approx(sum(info[key] for key in info if key.startswith("reward_")))


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("body", ["Hopper-v5", "tadpole"])
def test_it_resets_as_gymnasiums_own_vector_of_single_environments_does(body, mode):
    ours = sphyl.make_vec(body, 10, threads=2, autoreset_mode=mode, max_episode_steps=17)
    singles = [lambda: sphyl.make(body, max_episode_steps=17)] * 10
    both = [ours, SyncVectorEnv(singles, autoreset_mode=mode)]
    assert isinstance(ours, VectorEnv)
    np.testing.assert_array_equal(*(envs.reset(seed=7)[0] for envs in both))
    ours.action_space.seed(0)
    endings = np.zeros(2)
    for _ in range(60):
        actions = ours.action_space.sample()
        (*got, info), (*expected, their_info) = (envs.step(actions) for envs in both)
        np.testing.assert_equal(got, expected)
        np.testing.assert_equal(*(list(it.pop("final_obs", [])) for it in (info, their_info)))
        np.testing.assert_equal(info, their_info)
        ended = got[2] | got[3]
        endings += [got[2].sum(), got[3].sum()]
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeeded):
                ours.step(actions)
            np.testing.assert_equal(*(it.reset(options={"reset_mask": ended}) for it in both))
    assert endings[1] > 0 and (endings[0] > 0) == (body == "Hopper-v5")


def test_a_trained_policy_earns_here_what_it_earned_in_training():
    run = sphyl.train("Swimmer-v5", generations=2)
    run.champion.export("policy.json")
    policy = json.loads(Path("policy.json").read_text())
    envs = RecordEpisodeStatistics(gymnasium.make_vec("sphyl/Swimmer-v5", num_envs=8))
    observations, _ = envs.reset(seed=0)
    (layer,) = policy["layers"]
    for _ in range(1000):
        inputs = (observations - policy["mean"]) / policy["std"]
        actions = (inputs @ np.transpose(layer["weights"]) + layer["bias"]).clip(-1, 1)
        observations, _, _, _, info = envs.step(actions)
    expected = sphyl.evaluate(run)["return"]
    assert expected > 100
    assert info["episode"]["r"].mean() == pytest.approx(expected, rel=0.05)


def test_any_body_takes_a_task_of_ones_own():
    envs = sphyl.make_vec(
        DOG,
        3,
        frame_skip=5,
        observe=lambda batch: batch.qpos[:, 7:],
        reward=lambda batch, actions: batch.qpos[:, 2] - np.square(actions).sum(1),
        terminate=lambda batch: batch.time > 1.5 * envs.dt,
    )
    envs.reset(seed=0)
    actions = np.full(envs.action_space.shape, 0.5)
    assert not envs.step(actions)[2].any()
    observations, rewards, terminated, _, _ = envs.step(actions)
    assert terminated.all() and (observations == envs.batch.qpos[:, 7:]).all()
    assert rewards == pytest.approx(envs.batch.qpos[:, 2] - actions.shape[1] / 4)


def test_by_default_the_return_is_the_way_made_along_x():
    env = sphyl.make("eel")
    start, total = env.reset(seed=0)[1]["x_position"], 0
    for controls in sphyl.trajectory("eel").controls[:120]:
        _, reward, _, _, info = env.step(controls)
        total += reward * env.unwrapped.dt
    assert abs(total) > 0.3 and total == pytest.approx(info["x_position"] - start)


def test_a_picture_shows_the_body_as_it_is_now():
    env = sphyl.make("Hopper-v5", render_mode="rgb_array", width=64, height=48)
    env.reset(seed=0)
    before = env.render()
    for _ in range(30):
        env.step(np.ones(3))
    assert before.shape == (48, 64, 3) and before.dtype == np.uint8
    assert (env.render() != before).any(axis=2).mean() > 0.02


def test_a_single_environment_survives_pickling():
    env = sphyl.make("eel", frame_skip=3).unwrapped
    assert (pickle.loads(pickle.dumps(env)).reset(seed=1)[0] == env.reset(seed=1)[0]).all()


def test_misuse_names_its_cause_and_the_episode_goes_on():
    envs, untouched = sphyl.make_vec("Ant-v5", 2), sphyl.make_vec("Ant-v5", 2)
    actions = np.zeros((2, 8))
    with pytest.raises(ResetNeeded):
        envs.step(actions)
    envs.reset(seed=1)
    untouched.reset(seed=1)
    with pytest.raises(ValueError, match=r"shape \(2, 8\), not \(8,\)"):
        envs.step(actions[0])
    with pytest.raises(ValueError, match=r"actions\[1, 7\] is nan"):
        envs.step(np.where(np.arange(16).reshape(2, 8) == 15, np.nan, 0))
    assert (envs.step(actions)[0] == untouched.step(actions)[0]).all()
    with pytest.raises(ValueError, match="no task 'Ant-v4'"):
        sphyl.make_vec("Ant-v4")
    with pytest.raises(TypeError, match="no option 'ctrl_cost_weight'"):
        sphyl.make_vec("Ant-v5", ctrl_cost_weight=0)
    with pytest.raises(ValueError, match="needs a free joint"):
        sphyl.make_vec("Ant-v5", xml_file=MODELS / "cart-pole.xml")
    custom = sphyl.make_vec("eel", 2, reward=lambda batch, actions: 1.0)
    custom.reset()
    with pytest.raises(ValueError, match=r"reward\(\) must have the shape \(2,\)"):
        custom.step(custom.action_space.sample())
    custom = sphyl.make_vec("eel", 2, terminate=lambda batch: batch.qpos[:, 2])
    custom.reset()
    with pytest.raises(TypeError, match="must give bools"):
        custom.step(custom.action_space.sample())


def test_a_task_of_ones_own_on_gymnasiums_body_keeps_its_clock():
    own, theirs = (
        sphyl.make_vec(sphyl.Model("Ant-v5")),
        sphyl.make_vec("Ant-v5", xml_file="ant.xml"),
    )
    assert (own.dt, own.batch.dt) == (pytest.approx(theirs.dt), theirs.batch.dt)
