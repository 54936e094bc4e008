import base64
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sphyl
from conftest import MODELS, command

SHORT = {"trial.duration": 1}


def test_variation_and_scores_are_the_commands():
    parents = sphyl.random(6, task="walk", settings=SHORT, seed=4)
    lines = command("random", "-n6", "--task=walk", "--set=trial.duration=1", "--seed=4").stdout
    assert parents == [sphyl.Creature.from_json(it) for it in lines.splitlines()]

    children = sphyl.mutate(parents, seed=9)
    lines = command("mutate", "-", "--seed=9", input=lines).stdout
    assert children == [sphyl.Creature.from_json(it) for it in lines.splitlines()] != parents

    printed = [json.loads(it) for it in command("eval", "-", input=lines).stdout.splitlines()]
    table = pd.DataFrame(sphyl.evaluate(children))
    assert table.equals(pd.DataFrame(printed).drop(columns="file")) and table.fitness.max() > 0

    pair = json.dumps([json.loads(it.to_json()) for it in parents[:2]])
    line = command("mutate", "-", "--graft", "--mutations=0", "--seed=2", input=pair).stdout
    assert sphyl.mate(*parents[:2], graft=True, seed=2) == sphyl.Creature.from_json(line)


def test_with_no_seed_each_call_gives_another():
    assert sphyl.random() != sphyl.random()
    assert sphyl.mutate("eel", mutations=9) != sphyl.mutate("eel", mutations=9)


def test_an_audit_is_the_commands():
    creature = sphyl.Creature("tadpole").with_settings({"trial": {"duration": 0.5}})
    creature.save("short.json")
    printed = json.loads(command("audit", "short.json", "--json").stdout)
    audit = sphyl.audit(creature)
    assert audit == {key: printed[key] for key in audit}
    assert "passed" in pd.DataFrame(audit["checks"])


def test_a_trajectory_agrees_with_the_measures():
    motion, row = sphyl.trajectory("quadruped"), sphyl.evaluate("quadruped")
    assert motion.link_positions.shape == (601, row["parts"], 3)
    assert motion.controls.shape == (601, row["motors"]) and motion.time[-1] == 10
    travel = motion.centre_of_mass[-1] - motion.centre_of_mass[0]
    assert np.hypot(*travel[:2]) == pytest.approx(row["distance"])
    lift = motion.ground_forces[..., 2].sum(1).mean()
    assert lift == pytest.approx(row["mass"] * 9.81, rel=0.2)


def test_a_function_scores_as_the_same_formula_does():
    names = ["eel", "hopper", "moth", "wrestler", "golem"]
    expected = sphyl.evaluate(names, settings=SHORT, fitness="score + path_length / mass")
    got = sphyl.evaluate(
        names, settings=SHORT, fitness=lambda it: it["score"] + it["path_length"] / it["mass"]
    )
    assert got == expected and min(row["fitness"] for row in got) > 0


@pytest.mark.parametrize("name", ["eel", "quadruped", "moth", "strider"])
def test_an_evolved_brains_parameters_start_from_that_brain(name):
    creature = sphyl.Creature(name).with_settings({**SHORT, "confirm.enabled": False})
    same = creature.with_parameters(creature.parameters)
    changed = creature.with_parameters(creature.parameters + 0.25)
    assert (changed.parameters == 0.25).all() and not creature.parameters.any()
    own, kept, other = (row["distance"] for row in sphyl.evaluate([creature, same, changed]))
    assert own == kept != other


def test_a_models_parameters_are_its_policys_weights():
    hopper = sphyl.untrained("Hopper-v5")
    hopper.parameters = np.arange(hopper.parameters.size)
    hopper.export("policy.json")
    (layer,) = json.loads(Path("policy.json").read_text())["layers"]
    assert sorted([*np.ravel(layer["weights"]), *layer["bias"]]) == list(range(3 * 11 + 3))
    with pytest.raises(ValueError, match=r"shape \(36,\), not \(3,\)"):
        hopper.parameters = [1, 2, 3]


def test_a_creature_is_pickled_saved_and_drawn():
    creature = sphyl.Creature("eel")
    creature.name = '"><script>alert(1)</script>'
    creature.save("eel.json")
    assert pickle.loads(pickle.dumps(creature)) == creature == sphyl.Creature("eel.json")
    creature.render("eel.png", "--size=64x48")
    shown = creature._repr_mimebundle_()
    assert Path("eel.png").read_bytes()[:4] == base64.b64decode(shown["image/png"])[:4]
    assert shown["text/html"].count("<") == 2 and shown["text/html"].startswith("<iframe")


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda: sphyl.Creature("none.json"), ValueError, "none.json: cannot be read"),
        (lambda: sphyl.Creature(MODELS / "cart-pole.xml"), ValueError, "is a model"),
        (lambda: sphyl.evaluate([3]), TypeError, "expected a creature"),
        (lambda: sphyl.random(task="wlak"), ValueError, "walk"),
        (lambda: sphyl.random(settings={"trial.duraton": 1}), ValueError, "trial.duration"),
        (lambda: sphyl.random(settings={"seed": None}), TypeError, r"settings\['seed'\]"),
        (lambda: sphyl.mate("eel", "golem"), ValueError, "does not fit"),
        (lambda: sphyl.Creature("golem").parameters, ValueError, "only jointed bodies"),
        (lambda: sphyl.Creature("eel").render("eel.bmp"), ValueError, "png"),
        (lambda: sphyl.evaluate("eel", fitness=lambda: 1), TypeError, r"takes \(measures\)"),
        (lambda: sphyl.evaluate("eel", fitness=lambda it: None), TypeError, "not None"),
        (lambda: sphyl.evaluate("eel", fitness=lambda it: np.nan), ValueError, "returned nan"),
    ],
)
def test_misuse_names_its_cause(misuse, error, message):
    with pytest.raises(error, match=message):
        misuse()


def test_a_function_is_never_passed_over():
    wrestler = json.loads(sphyl.Creature("wrestler").to_json())
    # A rival that grows under its file's settings, but not under those below.
    wrestler["settings"]["genome"]["max_parts"] = 64
    wrestler["title"]["rivals"].append(json.loads(sphyl.Creature("centipede").to_json())["genome"])
    creatures = [sphyl.Creature.from_json(json.dumps(wrestler)), "eel"]
    few = {**SHORT, "genome.max_parts": sphyl.Creature("wrestler").parts}
    rows = sphyl.evaluate(creatures, settings=few, fitness=lambda *both: len(both))
    assert [row["fitness"] for row in rows] == [2, 2]
    with pytest.raises(ValueError, match="would have no effect"):
        sphyl.evaluate("eel", settings={"fitness.formula": "distance"}, fitness=lambda it: 1)
