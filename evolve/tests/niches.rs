//! Who may join a niche, under each search that can have them.

use std::collections::{BTreeMap, BTreeSet};

use sphyl_evolve::{Config, Evolution, Execution, Kind, Niching, SearchMethod, Task};

/// How many of the living were born of a parent of another kind, into a niche that was taken.
fn migrants(niches: Niching, method: SearchMethod) -> usize {
    let mut config = Config::menagerie();
    (config.task, config.population, config.trial.duration) = (Task::Walk, 40, 2.0);
    (config.search.niches, config.search.method, config.search.mutations) = (niches, method, 5.0);
    config.confirm.enabled = false;
    let mut evolution = Evolution::new(config).unwrap();
    let (mut kinds, mut count) = (BTreeMap::<u64, Kind>::new(), 0);
    for generation in 0..3 {
        let taken: BTreeSet<Kind> = kinds.values().copied().collect();
        evolution.advance(&Execution::default());
        for one in evolution.population().iter().filter(|one| one.generation == generation) {
            let (kind, parent) = (one.score.kind.unwrap(), one.origin.parent.as_ref());
            count += usize::from(
                taken.contains(&kind) && parent.is_some_and(|it| kinds[&it.id] != kind),
            );
            kinds.insert(one.id, kind);
        }
        let gallery = evolution.gallery();
        assert_eq!(gallery.len(), kinds.values().collect::<BTreeSet<_>>().len(), "a kind was lost");
        assert_eq!(gallery[0].1.fitness, evolution.champion().unwrap().fitness);
    }
    count
}

#[test]
fn a_child_of_another_kind_joins_an_open_niche_and_not_a_closed_one() {
    use SearchMethod::*;
    assert!(migrants(Niching::Open, AgeFitness) > 3);
    for method in [AgeFitness, Tournament, BodyOrBrain, Proportional] {
        assert_eq!(migrants(Niching::Closed, method), 0, "{method:?}");
    }
}
