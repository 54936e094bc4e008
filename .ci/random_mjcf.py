"""Seeded generators of small MJCF models, which between them use every attribute that Sphyl reads.

An attribute is as likely to come from a default class as from its element, and is sometimes blank.
"""

import random
import struct
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

Attributes = dict[str, object]
SOLIDS = ["sphere", "capsule", "box", "cylinder", "ellipsoid", "mesh"]
# MuJoCo takes these only on the element itself.
OWN = {"name", "joint", "jointinparent", "tendon", "site", "refsite", "body", "cranksite"}
OWN |= {"slidersite", "geom1", "geom2", "body1", "body2", "site1", "site2", "joint1", "joint2"}
OWN |= {"tendon1", "tendon2", "anchor", "polycoef", "fromto", "file", "vertex", "face"}
OWN |= {"refpos", "refquat", "actuatorfrcrange", "actuatorfrclimited"}
DEFAULT_TAGS = {"fixed": "tendon", "connect": "equality"}
CORNERS = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
FACES = [face for a, b, c, d in SIDES for face in ((a, b, c), (a, c, d))]


def text(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(text, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)


class Draft(random.Random):
    """A model in the making. Its files go in `folder`."""

    def start(self, folder: Path, name: str) -> None:
        self.folder, self.name, self.count = folder, name, 0
        self.root = Element("mujoco")
        self.sections: dict[str, Element] = {}
        self.degrees = self.maybe()
        self.names: dict[str, list[str]] = {}

    def maybe(self, chance: float = 0.5) -> bool:
        return self.random() < chance

    def numbers(self, count: int, low: float, high: float) -> list[float]:
        return [self.uniform(low, high) for _ in range(count)]

    def some(self, chance: float = 0.4, **attributes: object) -> Attributes:
        return {key: value for key, value in attributes.items() if self.maybe(chance)}

    def angles(self, count: int, most: float) -> list[float]:
        return [it * (57.3 if self.degrees else 1) for it in self.numbers(count, -most, most)]

    def span(self, most: float) -> list[float]:
        return [-self.uniform(0.2, 1) * most, self.uniform(0.2, 1) * most]

    def fresh(self, kind: str) -> str:
        self.count += 1
        self.names.setdefault(kind, []).append(f"{kind}{self.count}x")
        return self.names[kind][-1]

    def pick(self, kind: str) -> str:
        """A name that does not exist makes MuJoCo refuse the model, and another is drawn."""
        return self.choice(self.names.get(kind, ["absent"]))

    def section(self, tag: str) -> Element:
        if tag not in self.sections:
            self.sections[tag] = SubElement(self.root, tag)
        return self.sections[tag]

    def plain(self, parent: Element, tag: str, attributes: Attributes) -> Element:
        return SubElement(parent, tag, {key: text(value) for key, value in attributes.items()})

    def add(self, parent: Element, tag: str, attributes: Attributes, kind: str = "") -> Element:
        """Spreads the attributes over the element and two nested classes."""
        kind, own = kind or DEFAULT_TAGS.get(tag, tag), dict(attributes)
        holder = self.section("default")
        for _ in range(self.randrange(3)):
            shared = [key for key in attributes if key in own and key not in OWN and self.maybe()]
            shared = [key for key in shared if (kind, key) != ("tendon", "armature")]
            own["class"] = self.fresh("class")
            holder = self.plain(holder, "default", {"class": own["class"]})
            self.plain(holder, kind, {key: own.pop(key) for key in shared})
        blank = [key for key in ("damping", "armature", "density", "friction") if key in attributes]
        return self.plain(parent, tag, {key: "" for key in blank if self.maybe(0.3)} | own)

    def softness(self, ending: str = "") -> Attributes:
        reference = self.choice([[self.uniform(0.01, 0.04), self.uniform(0.6, 1.5)], [-3000, -80]])
        impedance = [self.uniform(0.5, 0.9), 0.95, self.uniform(0.001, 0.02)]
        impedance += self.choice([[], [self.uniform(0.2, 0.8), self.choice([1, 2, 3])]])
        return self.some(0.4, **{f"solref{ending}": reference, f"solimp{ending}": impedance})

    def turn(self) -> Attributes:
        turns: Attributes = {
            "quat": self.numbers(4, -1, 1),
            "axisangle": self.numbers(3, -1, 1) + self.angles(1, 2),
            "euler": self.angles(3, 2),
            "xyaxes": self.numbers(6, -1, 1),
            "zaxis": self.numbers(3, -1, 1),
        }
        return dict(self.sample(list(turns.items()), self.choice([0, 1, 1])))

    def place(self, reach: float = 0.1) -> Attributes:
        return {"pos": self.numbers(3, -reach, reach)} | self.turn()

    def mesh(self) -> str:
        """A skewed box: inline, or in an STL or OBJ file."""
        vertices = [[it * self.uniform(0.04, 0.08) for it in corner] for corner in CORNERS]
        name, form = self.fresh("mesh"), self.choice(["hull", "faces", "stl", "obj"])
        mesh = self.some(
            scale=self.numbers(3, 0.7, 1.4),
            inertia=self.choice(["legacy", "convex", "exact", "shell"]),
            refpos=self.numbers(3, -0.02, 0.02),
            refquat=self.numbers(4, -1, 1),
        )
        file = self.folder / "meshes" / f"{self.name}-{name}.{form}"
        file.parent.mkdir(exist_ok=True)
        if form == "stl":
            rows = ([0, 0, 0, *(it for at in face for it in vertices[at]), 0] for face in FACES)
            body = b"".join(struct.pack("<12fH", *row) for row in rows)
            file.write_bytes(bytes(80) + struct.pack("<I", len(FACES)) + body)
        elif form == "obj":
            lines = [f"v {text(it)}" for it in vertices]
            file.write_text("\n".join(lines + [f"f {text([at + 1 for at in it])}" for it in FACES]))
        if form in ("stl", "obj"):
            mesh["file"] = file.name
        else:
            mesh |= {"vertex": vertices} | ({"face": FACES} if form == "faces" else {})
        self.add(self.section("asset"), "mesh", {"name": name} | mesh)
        return name

    def geom(self, kinds: Sequence[str] = SOLIDS) -> Attributes:
        kind = self.choice(kinds)
        geom: Attributes = {"name": self.fresh("geom"), "type": kind}
        geom |= self.some(density=self.uniform(500, 2000), mass=self.uniform(0.5, 2))
        if kind == "mesh" or self.maybe(0.1):
            fit = self.some(fitscale=self.uniform(0.8, 1.2))
            return geom | {"mesh": self.mesh(), "mass": self.uniform(0.5, 2)} | fit | self.place()
        geom["size"] = self.numbers(3, 0.04, 0.1)
        if self.maybe(0.15):
            geom |= {"shellinertia": "true", "mass": self.uniform(0.5, 2)}
        if kind != "sphere" and self.maybe(0.3):
            return geom | {"fromto": self.numbers(6, -0.1, 0.1)}
        return geom | self.place(0.05)

    def finish(self) -> str:
        angle = "degree" if self.degrees else "radian"
        self.section("compiler").attrib |= {"angle": angle, "meshdir": "meshes"}
        # MuJoCo reads an actuator's defaults only if they come first.
        self.root[:] = sorted(self.root, key=lambda it: it.tag not in ("compiler", "default"))
        return tostring(self.root, "unicode")


class Mechanism(Draft):
    """Links, springs, tendons, equalities and actuators, with nothing touching."""

    def draw(self) -> str:
        self.settings()
        # A joint's limit of force is claimed only for the actuators on that joint, and MuJoCo
        # loses an actuator or an equality that ties a copy to something outside it.
        self.limits_joints, self.replicates = self.maybe(0.25), self.maybe(0.1)
        bodies = [self.section("worldbody")]
        self.add(bodies[0], "site", {"name": self.fresh("site")} | self.place(0.3))
        for _ in range(self.randint(1, 4)):
            parent = self.choice(bodies[-2:])
            bodies.append(self.body(parent, parent is bodies[0]))
        for _ in range(self.randrange(3) if "single" in self.names else 0):
            self.tendon()
        for _ in range(0 if self.replicates else self.choice([0, 0, 1, 2])):
            self.equality()
        for _ in range(self.randrange(5)):
            self.actuator()
        return self.finish()

    def settings(self) -> None:
        compiler = self.some(
            0.12,
            eulerseq=self.choice(["zyx", "XYZ", "zXz"]),
            autolimits="true",
            inertiafromgeom=self.choice(["true", "auto"]),
            inertiagrouprange=[0, 2],
            settotalmass=self.uniform(2, 10),
            boundmass=self.uniform(1, 2),
            boundinertia=self.uniform(0.005, 0.02),
            balanceinertia="true",
            fitaabb="true",
        )
        option = self.some(
            0.2,
            timestep=0.001,
            gravity=self.numbers(3, -9, 9),
            density=self.uniform(200, 1500),
            viscosity=self.uniform(1, 8),
            wind=self.numbers(3, -2, 2),
            actuatorgroupdisable=self.sample(range(3), self.randint(1, 2)),
        )
        self.section("compiler").attrib |= {key: text(it) for key, it in compiler.items()}
        self.section("option").attrib |= {key: text(it) for key, it in option.items()}
        flags = ["gravity", "constraint", "limit", "spring", "damper", "actuation", "clampctrl"]
        off = self.some(0.06, **dict.fromkeys([*flags, "equality", "frictionloss"], "disable"))
        self.plain(self.section("option"), "flag", {"contact": "disable"} | off)

    def body(self, parent: Element, is_root: bool) -> Element:
        if self.maybe(0.15):
            parent = self.plain(parent, "frame", self.place())
        elif self.replicates and self.maybe():
            copies = self.some(0.7, offset=self.numbers(3, -1, 1), euler=self.angles(3, 1), sep="-")
            parent = self.plain(parent, "replicate", {"count": 2} | copies)
        own = self.some(0.2, gravcomp=self.uniform(0.3, 1.5), childclass="main")
        body = self.plain(parent, "body", {"name": self.fresh("body")} | self.place(0.25) | own)
        kinds = [["hinge"]] * 4 + [["slide"], ["ball"], ["slide", "hinge"], ["hinge", "hinge"], []]
        for kind in ["free"] if is_root and self.maybe(0.3) else self.choice(kinds):
            self.joint(body, kind)
        for number in range(self.randint(1, 2)):
            # Two balls have no principal axes for the fluid's box to follow.
            geom = self.geom(SOLIDS[number:])
            self.add(body, "geom", geom | {"group": self.randrange(5) * number})
        if self.maybe(0.3):
            full: Attributes = {
                "fullinertia": self.numbers(3, 0.01, 0.015) + [0.001, -0.002, 0.001]
            }
            moments = self.choice(
                [full, {"diaginertia": self.numbers(3, 0.01, 0.02)} | self.turn()]
            )
            centre = {"pos": self.numbers(3, -0.1, 0.1), "mass": self.uniform(0.5, 3)}
            self.plain(body, "inertial", centre | moments)
        self.add(body, "site", {"name": self.fresh("site")} | self.place())
        return body

    def limit(self, most: float) -> Attributes:
        """A range, which may be switched off, or be empty."""
        span = self.choice([self.span(most)] * 6 + [[most, most]])
        limit = {"range": span} | self.some(0.15, limited="false")
        return limit | self.some(0.2, margin=0.02) | self.softness("limit")

    def joint(self, body: Element, kind: str) -> None:
        is_single = kind in ("hinge", "slide")
        name = self.fresh("single" if is_single else kind)
        self.names.setdefault("joint", []).append(name)
        if kind == "free" and self.maybe(0.7):
            self.plain(body, "freejoint", {"name": name})
            return
        unit = 57.3 if self.degrees and kind != "slide" else 1
        joint = {"name": name, "type": kind} | self.some(
            0.3,
            stiffness=self.uniform(1, 10),
            damping=self.uniform(0.05, 0.5),
            armature=self.uniform(0.01, 0.1),
            frictionloss=self.uniform(0.1, 1),
        )
        joint |= self.softness("friction")
        if kind != "free":
            joint |= self.some(pos=self.numbers(3, -0.1, 0.1))
        if kind == "ball":
            joint |= self.some(range=[0, unit * self.uniform(0.05, 0.3)])
        if is_single:
            joint |= {"axis": self.numbers(3, -1, 1)} | (
                self.limit(0.2 * unit) if self.maybe() else {}
            )
            joint |= self.some(0.25, ref=0.02 * unit, springref=0.3 * unit)
            joint |= self.some(0.5 * self.limits_joints, actuatorfrcrange=self.span(1))
        self.add(body, "joint", joint)

    def tendon(self) -> None:
        tendon = {"name": self.fresh("tendon")} | self.some(
            stiffness=self.uniform(2, 20),
            springlength=self.choice([0.1, self.span(0.1)]),
            damping=self.uniform(0.1, 1),
            frictionloss=self.uniform(0.1, 1),
        )
        joints = self.names["single"]
        joints = self.sample(joints, self.randint(1, min(3, len(joints))))
        # MuJoCo drops the inertia that a tendon adds between branches.
        tendon |= self.some(0.3 * (len(joints) == 1), armature=self.uniform(0.002, 0.01))
        tendon |= self.some(0.15, actuatorfrcrange=self.span(1)) | self.softness("friction")
        fixed = self.add(
            self.section("tendon"), "fixed", tendon | (self.limit(0.2) if self.maybe() else {})
        )
        for joint in joints:
            self.plain(fixed, "joint", {"joint": joint, "coef": self.choice([-1.5, -0.5, 0.7, 2])})

    def equality(self) -> None:
        tag = self.choice(["connect", "joint", "tendon"])
        equality = self.softness() | self.some(0.1, active="false")
        if tag == "connect":
            equality |= {"body1": self.pick("body"), "anchor": self.numbers(3, -0.2, 0.2)}
            equality |= self.some(body2=self.pick("body"))
        else:
            kind = "single" if tag == "joint" else tag
            equality |= {f"{tag}1": self.pick(kind)} | self.some(
                0.8, **{f"{tag}2": self.pick(kind)}
            )
            equality |= self.some(polycoef=[0.02, *self.numbers(4, -1, 1)])
        self.add(self.section("equality"), tag, equality, "equality")

    def transmission(self) -> Attributes:
        gear = self.some(0.7, gear=[self.choice([-2, 0.5, 1.5]), *self.numbers(5, -1, 1)])
        gearbox = self.some(0.2, damping=self.uniform(0.05, 0.2), armature=self.uniform(0.01, 0.05))
        crank = {"cranksite": self.pick("site"), "slidersite": self.pick("site"), "cranklength": 3}
        targets: list[Attributes] = [
            *[{"joint": self.pick("joint")} | gearbox] * 5,
            {"jointinparent": self.pick("joint")},
            {"tendon": self.pick("tendon" if "tendon" in self.names else "joint")}
            | self.some(0.2, damping=0.1),
            {"site": self.pick("site")} | self.some(refsite=self.pick("site")),
            dict(crank),
        ]
        return (
            self.choice(targets[: 6 if self.limits_joints else 7 if self.replicates else None])
            | gear
        )

    def law(self, tag: str) -> Attributes:
        kp, kv = self.uniform(2, 10), self.uniform(0.1, 1)
        servo = self.some(0.8, kp=kp) | self.choice([{}, {"kv": kv}, {"dampratio": 0.7}])
        force = self.some(0.3, forcerange=self.span(1))
        control = self.some(ctrlrange=self.span(1)) | self.some(0.05, ctrllimited="false")
        inputs = " ".join(it for it in ("pos", "vel", "ff") if self.maybe(0.7)) or "vel"
        windings: list[Attributes] = [
            {"nominal": [1, 2, 4]},
            {"motorconst": 0.5, "resistance": 0.4},
        ]
        laws: dict[str, Attributes] = {
            "motor": control | force | self.some(0.05, forcelimited="false"),
            "position": servo | force | self.choice([control] * 4 + [{"inheritrange": 0.8}]),
            "velocity": self.some(0.8, kv=kv) | control | force,
            "damper": self.some(0.8, kv=kv) | {"ctrlrange": [0, 2]} | force,
            "pid": servo
            | force
            | self.some(
                posrange=self.span(1), velrange=self.span(1), ffrange=self.span(1), input=inputs
            ),
            "dcmotor": self.choice(windings)
            | self.some(0.3, saturation=0.6)
            | self.choice([{}, {"input": inputs, "controller": [kp, 0, kv]}]),
            "general": control
            | force
            | self.some(0.6, gaintype=self.choice(["fixed", "affine"]), biastype="affine")
            | self.some(0.8, gainprm=[kp, *self.numbers(2, -0.5, 0)])
            | self.some(
                0.8, biasprm=[self.uniform(-1, 1), self.choice([-kp, -3]), self.choice([-kv, 0.3])]
            ),
            "orientation": servo
            | self.some(input=self.choice(["expmap", "quat"]), forcerange=[0, 1]),
        }
        return laws[tag]

    def actuator(self) -> None:
        tags = ["motor", "position", "velocity", "damper", "pid", "dcmotor", "general"]
        tag = self.choice(
            tags * 2 + ["orientation"] * (not (self.limits_joints or self.replicates))
        )
        target = self.transmission()
        if tag == "orientation":
            between: Attributes = {"site": self.pick("site"), "refsite": self.pick("site")}
            target = {"joint": self.pick("ball")} if "ball" in self.names else between
        attributes = target | self.law(tag) | self.some(group=self.randrange(3))
        if self.maybe(0.7):
            self.add(self.section("actuator"), tag, attributes)
            return
        # Every kind of actuator shares one default.
        other, name = self.choice(tags), self.fresh("class")
        self.plain(
            self.plain(self.section("default"), "default", {"class": name}), other, self.law(other)
        )
        self.plain(self.section("actuator"), tag, attributes | {"class": name})


class Drop(Draft):
    """One free solid, which lands on a plane or a height field."""

    def surface(self) -> Attributes:
        return self.softness() | self.some(
            0.3,
            friction=self.uniform(0.2, 1.2),
            condim=self.choice([1, 3]),
            margin=self.uniform(0, 0.01),
            gap=0.005,
        )

    def draw(self) -> str:
        option = self.some(
            cone=self.choice(["pyramidal", "elliptic"]), impratio=self.uniform(1, 10)
        )
        self.section("option").attrib |= {key: text(it) for key, it in option.items()}
        world, is_field = self.section("worldbody"), self.maybe(0.15)
        floor: Attributes = {"name": "floor", "type": "plane", "size": [0, 0, 1]}
        if is_field:
            slope = {"nrow": 2, "ncol": 2, "elevation": self.choice([[0, 1, 0, 1], [1, 1, 0, 0]])}
            self.plain(
                self.section("asset"), "hfield", {"name": "slope", "size": [9, 7, 2, 1]} | slope
            )
            floor = {"name": "floor", "type": "hfield", "hfield": "slope", "pos": [3, -1, -1.15]}
        elif self.maybe(0.3):
            floor["zaxis"] = [*self.numbers(2, -0.2, 0.2), 1]
        body = self.plain(world, "body", {"name": "solid", "pos": [0, 0, 0.27]})
        self.plain(body, "freejoint", {})
        # MuJoCo's soft contact leaves out the centripetal acceleration about the body's origin.
        moments = self.numbers(3, 0.004, 0.007)
        self.plain(
            body, "inertial", {"pos": [0, 0, 0], "mass": self.uniform(1, 2), "diaginertia": moments}
        )
        solid = self.geom(["sphere"] if is_field else SOLIDS)
        for parent, geom in ((world, floor), (body, solid)):
            rank = self.some(0.3, priority=self.randrange(3), solmix=self.uniform(0.1, 3))
            masks = self.some(0.1, contype=self.randrange(4), conaffinity=self.randrange(4))
            self.add(parent, "geom", geom | self.surface() | rank | masks)
        if self.maybe(0.25):
            pair = {"geom1": "floor", "geom2": solid["name"]} | self.surface()
            pair |= {"friction": [self.uniform(0.2, 1.2)] * 2} if "friction" in pair else {}
            self.add(self.section("contact"), "pair", pair)
        if self.maybe(0.08):
            self.plain(self.section("contact"), "exclude", {"body1": "world", "body2": "solid"})
        if self.maybe(0.15):
            pull = {"body": "solid", "gain": self.uniform(5, 30), "ctrlrange": [0, 1]}
            self.add(self.section("actuator"), "adhesion", pull)
        return self.finish()
