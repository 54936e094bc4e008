//! Each search against made-up scores.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use rand::RngExt;
use sphyl_genome::{Encoding, stream};

use super::*;
use crate::encoding::{AnyEncoding, Genome};
use crate::population::{Operator, Origin, Parent, Score};
use crate::settings::{IslandSettings, NewBody};
use crate::trial::Kind;

static GENOME: LazyLock<Arc<Genome>> = LazyLock::new(|| {
    Arc::new(AnyEncoding::new(&Config::default()).unwrap().random(&mut stream(1, &[])))
});

fn individual(id: u64, fitness: f64) -> Individual {
    let score = Score { fitness, distance: 2.0 * fitness, ..Score::default() };
    let origin = Origin::new(Operator::Random);
    Individual { id, generation: 0, genome: GENOME.clone(), score, origin, title: None }
}

/// With the body of its parent.
fn child_of(parent: u64, id: u64, fitness: f64) -> Individual {
    let mut child = individual(id, fitness);
    child.origin.parent = Some(Parent { id: parent, fitness: 0.0, genome: None });
    (child.origin.new_shape, child.origin.new_plan) = (false, false);
    child
}

fn config(method: SearchMethod, population: u32) -> Config {
    let mut config = Config { population, ..Config::default() };
    config.search.method = method;
    config
}

/// Individual i has fitness i / `ties`, rounded down.
fn told(config: &Config, ties: u64) -> AnySearch {
    let mut search = AnySearch::new(config);
    let born = (0..config.population.into()).map(|id| individual(id, (id / ties) as f64));
    search.get_mut().tell(config, born.map(Arc::new).collect());
    search
}

fn ids(search: &AnySearch) -> Vec<u64> {
    search.get().population().iter().map(|individual| individual.id).collect()
}

#[test]
fn tournament_recipes_follow_the_papers_proportions() {
    let config = Config { population: 50_000, ..Config::taylor_massey() };
    let recipes = told(&config, 1).get().ask(&config, &mut stream(2, &[]));
    assert_eq!((recipes.len(), recipes[0].thresholds.distance), (40_000, 80_000.0));
    let assert_mean = |expected: f64, value: &dyn Fn(&Recipe) -> f64| {
        let mean = recipes.iter().map(value).sum::<f64>() / 40_000.0;
        assert!((mean - expected).abs() < 0.01, "{mean} for {expected}");
    };
    assert_mean(0.4, &|recipe| matches!(recipe.parents, Parents::Copy(_)).into());
    assert_mean(0.3, &|recipe| matches!(recipe.parents, Parents::Graft(..)).into());
    // N(2, 2) is under 0.5 with the chance Φ(−0.75).
    assert_mean(0.2266, &|recipe| (recipe.mutations == 0).into());
    // The greater of two uniform numbers has the mean 2/3, and the lesser 1/3.
    let rank = |recipe: &Recipe| recipe.parents.both()[0].unwrap().score.fitness / 50_000.0;
    assert_mean(0.9 * 2.0 / 3.0 + 0.1 / 3.0, &rank);
    let mut mates = recipes.iter().filter_map(|recipe| recipe.parents.both()[1]);
    assert!(mates.all(|mate| mate.score.fitness >= 40_000.0));
}

#[test]
fn a_distinct_elite_keeps_the_oldest_of_equals() {
    let config = config(SearchMethod::Tournament, 20);
    let mut search = told(&config, 3);
    search.get_mut().tell(&config, Vec::new());
    assert_eq!(ids(&search), [18, 15, 12, 9]);
}

#[test]
fn islands_breed_apart_and_migrants_go_round_the_ring() {
    let mut config = config(SearchMethod::Islands, 15);
    config.search.islands = IslandSettings { count: 3, interval: 2, migrants: 1 };
    let mut search = told(&config, 1);
    let recipes = search.get().ask(&config, &mut stream(2, &[]));
    assert_eq!(recipes.len(), 12);
    for (index, recipe) in (0..).zip(&recipes) {
        let island = index / 4;
        assert!(recipe.parents.both().iter().flatten().all(|parent| parent.id / 5 == island));
        assert_eq!(recipe.thresholds.fitness, (5 * island + 4) as f64);
    }
    let children = (20..32).map(|id| Arc::new(individual(id, 0.5))).collect();
    search.get_mut().tell(&config, children);
    assert_eq!(ids(&search), [14, 4, 20, 21, 22, 9, 4, 24, 25, 26, 14, 9, 28, 29, 30]);
}

#[test]
fn fronts_are_those_that_peeling_by_the_definition_gives() {
    let rng = &mut stream(3, &[]);
    let ages: Vec<u32> = (0..200).map(|_| rng.random_range(0..12)).collect();
    let (mut expected, mut left) = (vec![0; 200], Vec::from_iter(0..200));
    for front in 0..200 {
        left.iter().for_each(|&index| expected[index] = front);
        let is_dominated = |&b: &usize| left.iter().any(|&a| a < b && ages[a] <= ages[b]);
        left = left.iter().copied().filter(is_dominated).collect();
    }
    assert_eq!(age_fitness::fronts(ages.into_iter()), expected);
}

#[test]
fn a_new_body_outlives_a_fitter_old_one() {
    for (new_body, second) in [(NewBody::Shape, 22), (NewBody::Plan, 23), (NewBody::Never, 20)] {
        let mut config = config(SearchMethod::AgeFitness, 10);
        config.search.age_fitness.new_body = new_body;
        let mut search = told(&config, 1);
        let mut children = [(20, 8.5), (21, 0.0), (22, 2.0), (23, 1.0)]
            .map(|(id, fitness)| child_of(9, id, fitness));
        children[1..].iter_mut().for_each(|child| child.origin.new_shape = true);
        children[3].origin.new_plan = true;
        search.get_mut().tell(&config, children.map(Arc::new).into());
        assert_eq!(ids(&search)[..2], [9, second]);
        let ask = |seed: u64| search.get().ask(&config, &mut stream(seed, &[]));
        let recipes: Vec<Recipe> = (0..4).flat_map(ask).collect();
        let parents = recipes.iter().map(|recipe| recipe.parents.both()[0].map(|one| one.id));
        assert_eq!(BTreeSet::from_iter(parents), [None, Some(9), Some(second)].into());
    }
}

#[test]
fn a_map_that_has_stretched_holds_the_fittest_of_each_of_its_cells() {
    let mut config = config(SearchMethod::MapElites, 50);
    config.search.map.y_range = [0.0, 3.0];
    let (mut search, rng) = (AnySearch::new(&config), &mut stream(4, &[]));
    let mut everyone = Vec::new();
    for generation in 0..20_u64 {
        let born = |place: u64| {
            let mut child = individual(50 * generation + place, rng.random());
            let spread = (generation + 1) as f64;
            child.score.place = [rng.random_range(-0.3..1.0) * spread, rng.random_range(-1.0..4.0)];
            Arc::new(child)
        };
        let children: Vec<_> = (0..50).map(born).collect();
        everyone.extend(children.clone());
        search.get_mut().tell(&config, children);
    }
    // 26 units need more than 12 cells of 2.
    let mut fittest = BTreeMap::new();
    everyone.sort_by(|a, b| a.score.fitness.total_cmp(&b.score.fitness));
    for one in &everyone {
        let [x, y] = one.score.place;
        fittest.insert([(x / 4.0).floor() as i64, ((4.0 * y) as i64).clamp(0, 11)], one.id);
    }
    assert_eq!(BTreeSet::from_iter(ids(&search)), fittest.into_values().collect());

    let archive = search.get().archive(&config).unwrap();
    assert!(
        archive.elites.iter().all(|one| (one.cell[0][0]..one.cell[0][1]).contains(&one.place[0]))
    );
}

#[test]
fn a_closed_niche_opens_only_once_it_has_long_lagged_far_behind() {
    let config = Config::menagerie();
    let closed = |generation: u32| {
        let born =
            [(Kind::Eel, 10.0), (Kind::Fish, 4.6), (Kind::Paddler, 4.4)].map(|(kind, fitness)| {
                let mut one = Individual { generation, ..individual(kind as u64, fitness) };
                one.score.kind = Some(kind);
                Arc::new(one)
            });
        let mut search = AnySearch::new(&config);
        search.get_mut().tell(&config, born.into());
        Vec::from_iter(search.get().niche_thresholds(&config).values().map(|it| it.is_closed))
    };
    assert_eq!([closed(29), closed(30)], [[true; 3], [true, true, false]]);
}
