//! A pond's rules, against a trial of the same creature and against a search of every pair.

use sphyl_evolve::pond::{Pond, Sought, TURN, Track};
use sphyl_evolve::{ConfigSources, Creature, Execution, Override, Task, Trial};
use sphyl_physics::glam::DVec3;

use crate::sandbox::repository_file;

/// With its founders come. Its sides are far away unless the settings bring them near.
fn pond(founder: Option<&str>, settings: &str) -> Pond {
    let mut sources = ConfigSources::default();
    let settings =
        "task=pond pond.size=10000 pond.depth=10000".split(' ').chain(settings.split(' '));
    sources.overrides = settings.map(|it| Override::parse("test", it).unwrap()).collect();
    let file = founder.map(|name| repository_file(&format!("zoo/{name}.json")));
    sources.overrides.extend(file.map(|file| Override::founders("test", &[file])));
    let mut pond = Pond::new(sources.resolve().unwrap()).unwrap();
    pond.advance(&Execution::default());
    pond
}

fn watch(pond: &mut Pond) -> Vec<Track> {
    pond.watch(&Execution::default()).swimmers
}

#[test]
fn alone_a_swimmer_goes_as_far_as_in_a_trial_and_pays_for_its_work() {
    let mut pond = pond(Some("eel"), "population=2 pond.max_food=0 pond.metabolism=100");
    let first = watch(&mut pond).remove(0);
    let last = (0..10).map(|_| watch(&mut pond).remove(0)).last().unwrap().life;
    assert_eq!(last.age(), 5.0);

    let mut eel = Creature::of(&first.life.individual, pond.config());
    eel.settings.task = Task::Swim;
    let mut plan = eel.trial_plan(&first.phenotype);
    // A newborn's brain first acts at its second tick.
    plan.duration = 5.0 - 1.0 / 60.0;
    let measures = Trial::new(&first.phenotype, plan).run().measures;
    let distance = last.position.distance(first.life.position);
    assert!(distance > 5.0 && (distance / measures.distance - 1.0).abs() < 1e-3, "{distance}");
    let work = first.life.energy - last.energy - 100.0 * 5.0;
    assert!((work / measures.motor_effort - 1.0).abs() < 1e-3, "{work}");
}

#[test]
fn followers_find_food_by_sight_and_stay_in_the_water() {
    let speed = |senses: bool| {
        let sparse = "population=8 pond.size=20 pond.depth=3 pond.max_food=40 pond.food=0";
        let mut pond = pond(Some("moth"), &format!("{sparse} trial.senses={senses}"));
        for track in (0..20).flat_map(|_| watch(&mut pond)) {
            assert!(track.life.position.abs().cmple(DVec3::new(10.0, 10.0, 1.5)).all());
        }
        pond.lifelong_speed()
    };
    let (seeing, blind) = (speed(true), speed(false));
    assert!(seeing > 0.3 && seeing > blind + 0.2, "{seeing} {blind}");
}

#[test]
fn a_taste_picks_the_longest_of_the_near_and_parents_give_half() {
    let crowd = "population=24 pond.size=12 pond.depth=3 pond.max_food=0 pond.maturity=0";
    let mut pond = pond(None, &format!("{crowd} pond.taste=body_length"));
    let (before, after) = (watch(&mut pond), watch(&mut pond));
    let length = |track: &Track| {
        let (low, high) = track.phenotype.body.rest_bounds();
        low.distance(high)
    };
    let mut choosy = 0;
    for (index, suitor) in before.iter().enumerate() {
        let gap = |other: usize| {
            let way = (before[other].life.position - suitor.life.position).abs();
            way.min(DVec3::new(12.0, 12.0, 1e9) - way).length()
        };
        let others = || (0..before.len()).filter(|&other| other != index);
        let nearest = others().map(gap).fold(f64::MAX, f64::min);
        let near = others().filter(|&other| gap(other) <= 2.0 * nearest);
        let longest =
            near.max_by(|&a, &b| length(&before[a]).total_cmp(&length(&before[b]))).unwrap();
        assert!(matches!(suitor.goal.unwrap().sought, Sought::Mate(mate) if mate == longest));
        choosy += usize::from(gap(longest) > nearest);
    }
    assert!(choosy > 5, "{choosy}");

    let children = &after[before.len()..];
    assert!(!children.is_empty());
    for child in children {
        let [a, b] = child.life.parents.unwrap().map(|id| &after[id as usize].life);
        assert_eq!((child.life.energy, a.children), (a.energy + b.energy, 1));
        assert!(a.energy < (150_000.0 - 1000.0 * TURN) / 2.0);
    }
}

#[test]
fn without_heredity_children_seldom_take_after_their_parents() {
    let share_alike = |heredity: bool| {
        let crowd = "population=30 pond.size=6 pond.depth=2 pond.maturity=0";
        let copies =
            "search.crossover=0 search.graft=0 search.mutations=0 search.mutations_deviation=0";
        let mut pond = pond(None, &format!("{crowd} {copies} pond.heredity={heredity}"));
        let (founders, all) = (watch(&mut pond), watch(&mut pond));
        let is_alike = |child: &&Track| {
            let genome = |track: &Track| track.life.individual.genome.clone();
            child
                .life
                .parents
                .unwrap()
                .iter()
                .any(|&id| genome(&founders[id as usize]) == genome(child))
        };
        let children = &all[founders.len()..];
        children.iter().filter(is_alike).count() as f64 / children.len() as f64
    };
    assert_eq!(share_alike(true), 1.0);
    assert!(share_alike(false) < 0.35);
}
