import json
import pickle
import threading

import mujoco
import numpy as np
import pytest
import sphyl
from conftest import DOG, MODELS, command

BALL = """<mujoco><option timestep="0.01"/><worldbody><geom type="plane" size="0 0 1"/>
<body pos="0 0 10"><freejoint/><geom size="0.1" mass="2"/></body></worldbody>
<keyframe><key name="low" qpos="0 0 0.1 1 0 0 0"/></keyframe></mujoco>"""
UNLIKE = ["eel", DOG, "Hopper-v5", "quadruped", MODELS / "crane.urdf"]


def drive(batch, ticks, start=0):
    for tick in range(start, start + ticks):
        wave = 0.5 * np.sin(0.3 * tick + np.arange(batch.control_shape[1]))
        batch.step(np.broadcast_to(wave, batch.control_shape), steps=3)


def test_a_ball_falls_as_the_closed_form_says_and_rests_on_its_weight():
    batch = sphyl.Batch([BALL, sphyl.Model(BALL, keyframe="low")])
    batch.step(steps=100)
    assert batch.time == pytest.approx([1, 1])
    assert batch.qpos[0] == pytest.approx([0, 0, 10 - 9.81 / 2, 1, 0, 0, 0], abs=1e-4)
    assert batch.qvel[0] == pytest.approx([0, 0, -9.81, 0, 0, 0], abs=1e-4)
    assert batch.contact_forces[:, 0, 2] == pytest.approx([0, 2 * 9.81], abs=1e-2)


@pytest.mark.parametrize("precision", ["f32", "f64"])
def test_coordinates_and_motion_in_the_air_are_mujocos(precision):
    model = mujoco.MjModel.from_xml_path(str(DOG))
    model.opt.timestep = 1e-4
    data, generator = mujoco.MjData(model), np.random.default_rng(1)
    data.qpos[2], data.qpos[3:7] = 3, np.array([1, 2, -1, 0.5]) / 2.5
    data.qpos[7:] = model.jnt_range[1:].mean(axis=1)
    data.qvel[:] = generator.normal(size=model.nv)
    data.ctrl[:] = generator.uniform(-0.1, 0.1, model.nu)
    batch = sphyl.Batch(DOG, dt=1e-4, precision=precision)
    batch.reset(qpos=data.qpos, qvel=data.qvel)
    batch.step(data.ctrl, steps=300)
    mujoco.mj_step(model, data, 300)
    mujoco.mj_forward(model, data)
    assert batch.qpos[0] == pytest.approx(data.qpos, abs=1e-3)
    assert batch.qvel[0] == pytest.approx(data.qvel, abs=2e-2)
    assert batch.link_positions[0] == pytest.approx(data.xpos[1:], abs=1e-3)
    assert np.abs((batch.link_orientations[0] * data.xquat[1:]).sum(1)) == pytest.approx(1, 1e-5)
    assert batch.centre_of_mass[0] == pytest.approx(data.subtree_com[1], abs=1e-3)


def test_unlike_bodies_move_as_each_does_alone_on_any_threads():
    together = sphyl.Batch(UNLIKE, count=4, threads=2)
    drive(together, 20)
    for index, body in enumerate(UNLIKE):
        alone = sphyl.Batch(body, threads=1)
        drive(alone, 20)
        nq = alone.models[0].nq
        assert (together.qpos[index :: len(UNLIKE), :nq] == alone.qpos).all()
        assert not together.qpos[index, nq:].any()


def test_controls_may_be_each_bodys_own():
    padded, ragged = sphyl.Batch(UNLIKE), sphyl.Batch(UNLIKE)
    padded.step(np.full(padded.control_shape, 0.25), 10)
    ragged.step([np.full(model.nu, 0.25) for model in ragged.models], 10)
    assert (padded.qpos == ragged.qpos).all()


def test_a_restored_state_continues_bit_for_bit():
    batch = sphyl.Batch(UNLIKE)
    drive(batch, 30)
    states = batch.save()
    drive(batch, 30, start=30)
    qpos, time = batch.qpos, batch.time
    batch.reset()
    assert not batch.time.any()
    batch.restore(states)
    drive(batch, 30, start=30)
    assert (batch.qpos == qpos).all() and batch.time == pytest.approx(time)

    copies = sphyl.Batch(DOG, 9)
    copies.restore(states[1])
    drive(copies, 30, start=30)
    assert (copies.qpos == qpos[1, : copies.models[0].nq]).all()


def test_only_the_chosen_are_reset():
    batch = sphyl.Batch(BALL, 4)
    batch.step(steps=10)
    batch.reset([True, False, False, False])
    batch.reset(-1, qpos=[0, 0, 5, 1, 0, 0, 0])
    batch.reset([])
    assert batch.qpos[:, 2] == pytest.approx([10, 9.951, 9.951, 5], abs=1e-3)


def test_other_threads_run_while_it_steps():
    batch, ticks = sphyl.Batch("quadruped", 8, threads=1), 0
    # Fewer steps than it takes between two looks for Ctrl-C, which need the lock.
    stepping = threading.Thread(target=batch.step, kwargs={"steps": 2400})
    stepping.start()
    while stepping.is_alive():
        ticks += 1
        stepping.join(1e-4)
    assert ticks > 5


def test_a_body_that_blows_up_is_flagged_and_spares_the_others():
    wheel = """<mujoco><worldbody><body><joint name="j"/><geom size=".1"/></body></worldbody>
    <actuator><motor joint="j"/></actuator></mujoco>"""
    batch = sphyl.Batch(wheel, 2)
    batch.step([[1e38], [1]], steps=50)
    assert batch.diverged.tolist() == [True, False]
    assert np.isnan(batch.qpos[0, 0]) and batch.qpos[1, 0] > 0
    batch.reset(0)
    assert not batch.diverged.any()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda it: it.step(np.zeros((3, 3))), r"shape \(2, 3\), not \(3, 3\)"),
        (lambda it: it.step([[0, 0, 0], [0, np.nan, 0]]), r"controls\[1, 1\] is nan"),
        (lambda it: it.step("fast"), "controls must be numbers"),
        (lambda it: it.step(steps=-1), "steps must be from 0"),
        (lambda it: it.reset(qpos=np.full((2, 6), 1e13)), r"body 0: qpos\[0\]"),
        (lambda it: it.restore(sphyl.Batch("eel").save()[0]), "another model's"),
        (lambda it: it.qpos.fill(0), "read-only"),
        (lambda _: sphyl.Batch("golem"), "has no joints"),
        (lambda _: sphyl.Batch("eal"), "nearest name in the zoo is `eel`"),
        (lambda _: sphyl.Batch("<mujoco><worldbody></mujoco>"), "model:1: "),
        (lambda _: sphyl.Batch("eel", dt=0), "a step of 0 s must be from"),
        (lambda _: sphyl.Batch([]), "number of bodies"),
        (lambda _: sphyl.Model(BALL, keyframe="high"), 'the model has "low"'),
    ],
)
def test_misuse_names_its_cause_and_changes_nothing(misuse, message):
    batch = sphyl.Batch("Hopper-v5", 2)
    batch.step()
    qpos = batch.qpos.copy()
    with pytest.raises(ValueError, match=message):
        misuse(batch)
    batch.step(steps=0)
    assert (batch.qpos == qpos).all()


def test_it_ends_where_the_command_does():
    batch = sphyl.Batch(pickle.loads(pickle.dumps(sphyl.Model(DOG))), dt=1 / 200)
    batch.step(steps=100)
    printed = json.loads(command("sim", DOG, "--dt=1/200", "--duration=0.5", "--json").stdout)
    assert batch.qpos[0] == pytest.approx(printed["qpos"], abs=1e-6)
