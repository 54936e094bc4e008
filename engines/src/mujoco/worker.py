"""Runs models in MuJoCo for process.rs: whole runs that are timed, or a few steps at a time.

Only `rollout` is timed. It steps in C, so Python's overhead is not charged to MuJoCo.
"""

import json
import signal
import sys
import time
from typing import Any

import mujoco
import numpy as np
from mujoco import rollout
from numpy.typing import NDArray

Array = NDArray[np.float64]

STEPS_PER_CALL = 2400
LOOKS_PER_SECOND = 120
STATE = mujoco.mjtState.mjSTATE_FULLPHYSICS
DEFAULT_SOLREF = (0.02, 1.0)
DEFAULT_SOLIMP = (0.9, 0.95, 0.001, 0.5, 2.0)


def load(request: dict[str, Any]) -> mujoco.MjModel:
    model = mujoco.MjModel.from_xml_string(request["xml"])
    model.opt.timestep = request["dt"]
    model.opt.integrator = getattr(mujoco.mjtIntegrator, request["integrator"])
    if not request["default_contacts"]:
        return model
    model.opt.cone = mujoco.mjtCone.mjCONE_PYRAMIDAL
    model.opt.impratio = 1.0
    # A pyramid with no friction is singular, and would blow MuJoCo up through our fault.
    model.geom_condim[model.geom_friction[:, 0] < 1e-4] = 1
    model.geom_solref[:] = model.jnt_solref[:] = DEFAULT_SOLREF
    model.geom_solimp[:] = DEFAULT_SOLIMP
    model.jnt_solimp[:] = DEFAULT_SOLIMP
    return model


class Monitor:
    """Peaks and totals, from states that are looked at after they were timed."""

    def __init__(self, model: mujoco.MjModel, start: Array) -> None:
        self.model = model
        self.data = mujoco.MjData(model)
        self.in_ground = self.in_itself = self.speed = 0.0
        self.is_ground = model.geom_bodyid == 0
        self.place(start)

    def place(self, state: Array) -> None:
        mujoco.mj_setState(self.model, self.data, state, STATE)
        mujoco.mj_kinematics(self.model, self.data)

    def look(self, state: Array) -> None:
        data = self.data
        before, then = data.xipos.copy(), data.time
        self.place(state)
        self.speed = max(self.speed, np.abs(data.xipos - before).max() / (data.time - then))
        mujoco.mj_collision(self.model, data)
        for (first, second), gap in zip(data.contact.geom.tolist(), data.contact.dist.tolist()):
            if self.is_ground[first] or self.is_ground[second]:
                self.in_ground = max(self.in_ground, -gap)
            else:
                self.in_itself = max(self.in_itself, -gap)

    def totals(self, state: Array) -> tuple[Array, float]:
        """The centre of mass of all that can move, and the kinetic energy."""
        self.place(state)
        mujoco.mj_fwdPosition(self.model, self.data)
        mujoco.mj_energyVel(self.model, self.data)
        masses = self.model.body_mass * (self.model.body_weldid > 0)
        return masses @ self.data.xipos / max(masses.sum(), 1e-300), self.data.energy[1]


def run(request: dict[str, Any]) -> dict[str, Any]:
    model = load(request)
    data = mujoco.MjData(model)
    data.qpos[:], data.qvel[:] = request["qpos"], request["qvel"]
    state = np.empty(mujoco.mj_stateSize(model, STATE))
    mujoco.mj_getState(model, data, state, STATE)
    monitor = Monitor(model, state)
    centre, energy = monitor.totals(state)

    dt, total = request["dt"], request["steps"]
    controls = np.array(request["controls"], dtype=np.float64)
    stride = max(1, round(1 / (LOOKS_PER_SECOND * dt)))
    seconds, taken, blew_up = 0.0, 0, False
    while taken < total and not blew_up:
        steps = np.arange(taken, min(taken + STEPS_PER_CALL, total))
        ticks = (steps * (dt * request["rate"]) + 1e-6).astype(int) % len(controls)
        commands, warm = controls[ticks], data.qacc_warmstart.copy()
        states = np.zeros((1, len(steps), len(state)))
        started = time.thread_time()
        rollout.rollout(model, data, state, commands, initial_warmstart=warm, state=states)
        seconds += time.thread_time() - started
        taken += len(steps)
        state = states[0, -1]
        # When the motion is not finite, MuJoCo warns and starts again from rest.
        blew_up = bool(data.warning.number.any() or not np.isfinite(state).all())
        if not blew_up:
            for seen in states[0, stride - 1 :: stride]:
                monitor.look(seen)

    centre_end, energy_end = (centre, energy) if blew_up else monitor.totals(state)
    return {
        "steps": taken,
        "seconds": seconds,
        "blew_up": blew_up,
        "displacement": (centre_end - centre).tolist(),
        "kinetic_energy": [energy, energy_end],
        "max_speed": monitor.speed,
        "max_penetration": monitor.in_ground,
        "max_self_penetration": monitor.in_itself,
        "max_joint_gap": 0.0,
    }


class Session:
    """A model that is stepped a little at a time."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.model = model = load(request)
        self.data = mujoco.MjData(model)
        self.data.qpos[:], self.data.qvel[:] = request["qpos"], request["qvel"]
        if request["is_pushed"]:
            model.opt.density = 0
        self.dimensions = model.geom_condim.copy()
        self.switches = [1.0, 1.0]

    def masses(self) -> list[float]:
        return list((self.model.body_mass * (self.model.body_weldid > 0))[1:])

    def step(self, request: Array) -> Array:
        """Takes the steps, three switches, the controls, and any force and torque on each body.

        Gives whether it blew up, and then the arrays below. The contacts are the last step's.
        """
        model, data = self.model, self.data
        steps, *switches, halts = request[:4].tolist()
        if switches != self.switches:
            self.switches = motors_on, friction_on = switches
            actuation = int(mujoco.mjtDisableBit.mjDSBL_ACTUATION)
            model.opt.disableflags = 0 if motors_on else actuation
            model.geom_condim[:] = self.dimensions if friction_on else 1
        if halts:
            data.qvel[:] = 0
        data.ctrl[:] = request[4 : 4 + model.nu]
        if len(request) > 4 + model.nu:
            data.xfrc_applied[1:] = request[4 + model.nu :].reshape(-1, 6)
        if steps:
            mujoco.mj_step(model, data, int(steps))
        contacts = self.contacts() if data.ncon else np.empty(0)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_comVel(model, data)
        arrays = (
            [data.warning.number.any()],
            data.qpos,
            data.qvel,
            data.actuator_force * data.actuator_velocity,
            *(it[1:] for it in (data.xpos, data.xquat, data.xipos, data.cvel)),
            data.subtree_com[model.body_rootid[1:]],
            contacts,
        )
        return np.concatenate(arrays, axis=None, dtype=np.float64)

    def contacts(self) -> Array:
        """A row for each: its two bodies, its gap, its place, its normal and its force."""
        found, forces = self.data.contact, np.zeros((self.data.ncon, 6))
        for index, force in enumerate(forces):
            mujoco.mj_contactForce(self.model, self.data, index, force)
        frames = found.frame.reshape(-1, 3, 3)
        in_world = (forces[:, None, :3] @ frames)[:, 0]
        bodies = self.model.geom_bodyid[found.geom]
        return np.hstack([bodies, found.dist[:, None], found.pos, frames[:, 0], in_world])


def send(message: bytes) -> None:
    sys.stdout.buffer.write(len(message).to_bytes(8, "little") + message)
    sys.stdout.buffer.flush()


def main() -> None:
    # Otherwise every blow-up is written to MUJOCO_LOG.TXT.
    mujoco.set_mju_user_warning(lambda _: None)
    # Ctrl-C is for its parent, and it ends when that does.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    integrators = list(mujoco.mjtIntegrator.__members__)
    send(json.dumps({"version": mujoco.__version__, "integrators": integrators}).encode())
    session: Session | None = None
    while length := int.from_bytes(sys.stdin.buffer.read(8), "little"):
        message = sys.stdin.buffer.read(length)
        if session and message.startswith(b"step"):
            try:
                send(session.step(np.frombuffer(message, offset=8)).tobytes())
            except mujoco.FatalError:
                send(np.ones(1).tobytes())
            continue
        try:
            request = json.loads(message[8:])
            if "steps" in request:
                answer = json.dumps({"Ok": run(request)}, allow_nan=False)
            else:
                session = Session(request)
                answer = json.dumps({"Ok": session.masses()})
        except (ValueError, MemoryError, mujoco.FatalError) as error:
            answer = json.dumps({"Err": " ".join(str(error).split())})
        send(answer.encode())


if __name__ == "__main__":
    main()
