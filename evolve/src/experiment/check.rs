//! Refuses absurd settings.

use sphyl_genome::{GenomeError, within};

use crate::encoding::{AnyEncoding, GenomeSettings};
use crate::error::Error;
use crate::formula::Formula;
use crate::settings::{
    CONFIG_VERSION, CompeteSettings, Config, FollowSettings, MAX_CMA_PARAMETERS, MAX_TERRAINS,
    MOST_RIVALS, MapSettings, Pairing, PondSettings, SearchMethod, SearchSettings, Task,
    WorldSettings,
};
use crate::trial::Execution;

/// The most steps in one trial: some minutes of work for one creature.
const MAX_STEPS: f64 = 1e8;
/// In one update of an optimiser: about a gigabyte.
const MAX_NUMBERS_TRIED: usize = 100_000_000;

/// What is wrong with a setting, or with several together.
pub(super) struct Fault {
    /// The settings that could be changed to mend it.
    pub(super) keys: Vec<String>,
    pub(super) cause: String,
}

fn fault(keys: &[&str], cause: String) -> Result<(), Fault> {
    Err(Fault { keys: keys.iter().map(|&key| key.into()).collect(), cause })
}

impl From<GenomeError> for Fault {
    fn from(GenomeError { place, problem, .. }: GenomeError) -> Self {
        Self { cause: format!("`{place}` {problem}"), keys: vec![place] }
    }
}

fn check_world(world: &WorldSettings) -> Result<(), Fault> {
    within("world.gravity", world.gravity, [0.1, 100.0])?;
    within("world.friction", world.friction.coefficient().unwrap_or(0.0), [0.0, 10.0])?;
    within("world.water_density", world.water_density, [0.0, 1e5])?;
    within("world.lift", world.lift, [0.0, 4.0])?;
    within("world.added_mass", world.added_mass, [0.0, 4.0])?;
    if world.no_load_speed != 0.0 && !(0.1..=1e4).contains(&world.no_load_speed) {
        let cause = format!(
            "`world.no_load_speed` must be from 0.1 to 10000 rad/s, or 0 for motors that lose no \
             force, not {}",
            world.no_load_speed
        );
        return fault(&["world.no_load_speed"], cause);
    }
    within("world.slope", world.slope, [0.0, 60.0])?;
    within("world.bump_length", world.bump_length, [0.3, 1000.0])?;
    within("world.roughness", world.roughness, [0.0, 80.0])?;
    for &seed in world.further_terrain_seeds.iter().chain([&world.terrain_seed]) {
        within("world.terrain_seed", seed, [0, i64::MAX as u64])?;
    }
    if world.terrains() > MAX_TERRAINS {
        return fault(
            &["world.terrain_seed"],
            format!("`world.terrain_seed` lists at most {MAX_TERRAINS} seeds"),
        );
    }
    let (share, length) = (world.terrain.steepest(), world.bump_length);
    if world.roughness > share * length * (1.0 + 1e-9) {
        let cause = format!(
            "`world.roughness` can be at most {share} of `world.bump_length`, which is {length}; \
             make the bumps lower or longer"
        );
        return fault(&["world.roughness", "world.bump_length"], cause);
    }
    Ok(())
}

fn check_follow(follow: &FollowSettings) -> Result<(), Fault> {
    within("follow.trials", follow.trials, [1, 64])?;
    within("follow.distance", follow.distance, [1.0, 1000.0])?;
    within("follow.reach", follow.reach, [0.01, 0.9])?;
    within("follow.patience", follow.patience, [0.1, 86_400.0])?;
    within("follow.racing", follow.racing, [0.0, 1.0])?;
    Ok(())
}

fn check_pond(pond: &PondSettings, config: &Config) -> Result<(), Fault> {
    within("pond.duration", pond.duration, [0.5, 1e7])?;
    within("pond.size", pond.size, [5.0, 10_000.0])?;
    within("pond.depth", pond.depth, [0.1, 10_000.0])?;
    within("pond.food", pond.food, [0.0, 10_000.0])?;
    within("pond.max_food", pond.max_food, [0, 100_000])?;
    within("pond.food_energy", pond.food_energy, [0.0, 1e12])?;
    within("pond.capacity", pond.capacity, [2, 10_000])?;
    within("pond.sight", pond.sight, [0.1, 10_000.0])?;
    within("pond.reach", pond.reach, [0.01, 100.0])?;
    within("pond.hunger", pond.hunger, [1.0, 1e12])?;
    within("pond.metabolism", pond.metabolism, [0.0, 1e12])?;
    within("pond.maturity", pond.maturity, [0.0, 86_400.0])?;
    within("pond.lifespan", pond.lifespan, [1.0, 86_400.0])?;
    if let Some(mistake) = pond.taste.mistake() {
        return fault(&["pond.taste"], format!("`pond.taste`: {mistake}"));
    }
    let is_absent = |name: &&str| {
        name.starts_with("light") || ["cube_distance", "rival_distance"].contains(name)
    };
    if pond.taste.measures().iter().any(is_absent) {
        let cause = "`pond.taste` reads a swimmer's measures alone: with no light, rival or Python function";
        return fault(&["pond.taste"], cause.into());
    }
    if config.task == Task::Pond && config.population > pond.capacity {
        let cause = format!("`population` is over `pond.capacity`, which is {}", pond.capacity);
        return fault(&["population", "pond.capacity"], cause);
    }
    Ok(())
}

fn check_search(search: &SearchSettings) -> Result<(), Fault> {
    within("search.elite", search.elite, [0.0, 0.95])?;
    within("search.tournament", search.tournament, [1, 100])?;
    within("search.fitter_wins", search.fitter_wins, [0.0, 1.0])?;
    within("search.crossover", search.crossover, [0.0, 1.0])?;
    within("search.graft", search.graft, [0.0, 1.0])?;
    within("search.mutations", search.mutations, [0.0, 100.0])?;
    within("search.mutations_deviation", search.mutations_deviation, [0.0, 100.0])?;
    within("search.islands.count", search.islands.count, [1, 1000])?;
    within("search.islands.interval", search.islands.interval, [1, 10_000_000])?;
    within("search.islands.migrants", search.islands.migrants, [0, 1000])?;
    within("search.age_fitness.newcomers", search.age_fitness.newcomers, [0, 50_000])?;
    within("search.map.cells", search.map.cells, [2, 100])?;
    within("search.optimiser.updates", search.optimiser.updates, [1, 10_000])?;
    within("search.optimiser.noise", search.optimiser.noise, [1e-6, 10.0])?;
    within("search.optimiser.step", search.optimiser.step, [0.0, 10.0])?;
    within("search.optimiser.top", search.optimiser.top, [0.01, 1.0])?;
    within("search.optimiser.duration", search.optimiser.duration, [0.0, 1e6])?;
    within("search.optimiser.half_life", search.optimiser.half_life, [0, 10_000_000])?;
    within("search.learning.tries", search.learning.tries, [0, 1000])?;
    if search.crossover + search.graft > 1.0 + 1e-9 {
        let cause = "`search.crossover` and `search.graft` add up to more than 1";
        return fault(&["search.crossover", "search.graft"], cause.into());
    }
    let misfit = match search.method {
        SearchMethod::Islands | SearchMethod::MapElites => Some("divides the population itself"),
        SearchMethod::SteadyState => Some("may lose the best of a kind"),
        SearchMethod::Ars | SearchMethod::CmaEs => Some("keeps no population"),
        _ => None,
    };
    if let Some(misfit) = misfit.filter(|_| search.has_niches()) {
        let cause = format!("this `search.method` {misfit}; set `search.niches` to `none`");
        return fault(&["search.niches", "search.method"], cause);
    }
    check_map(&search.map)
}

fn check_map(map: &MapSettings) -> Result<(), Fault> {
    let MapSettings { x, y, x_range, y_range, .. } = map;
    for (key, text, range) in [("search.map.x", x, x_range), ("search.map.y", y, y_range)] {
        if let Some(mistake) = Formula::new(text).mistake() {
            return fault(&[key], format!("`{key}`: {mistake}"));
        }
        let key = format!("{key}_range");
        range.iter().try_for_each(|&end| within(&key, end, [-1e12, 1e12]))?;
        if range[1] - range[0] < 1e-12 && *range != [0.0; 2] {
            let cause = "must be [least, greatest], or [0, 0] to fit the creatures";
            return fault(&[&key], format!("`{key}` {cause}"));
        }
    }
    let [x, y] = map.headings();
    if x == y {
        let cause = format!("`search.map.x` and `search.map.y` are both `{x}`");
        return fault(&["search.map.x", "search.map.y"], cause);
    }
    Ok(())
}

fn check_compete(compete: &CompeteSettings, config: &Config) -> Result<(), Fault> {
    within("compete.species", compete.species, [1, 2])?;
    within("compete.past_champions", compete.past_champions, [0, 32])?;
    within("compete.cube_size", compete.cube_size, [0.05, 10.0])?;
    within("compete.cube_mass", compete.cube_mass, [0.1, 1e4])?;
    within("compete.start", compete.start, [0.05, 100.0])?;
    within("compete.embrace", compete.embrace, [0.0, 0.9])?;
    if compete.start < compete.cube_size {
        let cause = "`compete.start` must be at least `compete.cube_size`, so that no creature \
                         starts on the cube";
        return fault(&["compete.start", "compete.cube_size"], cause.into());
    }
    if compete.pairing == Pairing::Knockout && compete.species > 1 {
        let cause = "a knockout needs one species, as two winners may be of the same one";
        return fault(&["compete.pairing", "compete.species"], cause.into());
    }
    if !config.task.is_relative() {
        return Ok(());
    }
    if matches!(config.genome, GenomeSettings::Policy(_)) {
        return fault(&["task"], "a trained controller cannot compete".into());
    }
    if !config.search.method.is_generational() {
        let cause =
            "this `search.method` keeps old scores, and those won against a rival do not keep";
        return fault(&["search.method", "task"], cause.into());
    }
    if config.conditions() > 1 || config.search.learning.tries > 0 {
        let cause = "a contest has one start and one terrain, and no `search.learning`";
        return fault(
            &["task", "trial.starts", "world.terrain_seed", "search.learning.tries"],
            cause.into(),
        );
    }
    if config.search.has_niches() {
        let cause = "scores won against a rival do not keep, so `search.niches` must be `none`";
        return fault(&["search.niches", "task"], cause.into());
    }
    if config.population < 2 * compete.species {
        let cause = "`population` must be at least 2 for each of `compete.species`";
        return fault(&["population", "compete.species"], cause.into());
    }
    if compete.pairing == Pairing::All && config.population > MOST_RIVALS {
        let cause = format!("all against all takes a `population` of at most {MOST_RIVALS}");
        return fault(&["population", "compete.pairing"], cause);
    }
    Ok(())
}

/// The one task of an encoding whose creatures have a physics of their own, and why. The
/// settings of `[world]` do not reach such creatures.
fn only_task(genome: &GenomeSettings) -> Option<(Task, &'static str)> {
    match genome {
        GenomeSettings::Swarm(_) => Some((Task::Vortex, "a swarm has no body")),
        GenomeSettings::Golem(_) => Some((Task::Walk, "a truss has no momentum and no senses")),
        _ => None,
    }
}

impl Config {
    /// Whether every setting is within its limits.
    pub fn check(&self) -> Result<(), Error> {
        self.find_fault().map_err(|fault| Error::at("settings", fault.cause))
    }

    /// Fails for a pond, which only the command runs.
    #[doc(hidden)]
    pub fn check_has_generations(&self) -> Result<(), Error> {
        match self.task {
            Task::Pond => {
                Err(Error::at("task", "a pond has no generations; `sphyl pond` runs one"))
            }
            _ => Ok(()),
        }
    }

    /// Fails unless `execution` has a fitness function exactly if the formula reads one.
    #[doc(hidden)]
    pub fn check_function(&self, execution: &Execution) -> Result<(), Error> {
        let cause = match (self.fitness.formula.needs_function(), execution.has_function()) {
            (true, false) => {
                "it reads a Python function, which only `sphyl.evolve`, `sphyl.train` and \
                 `sphyl.resume` can be given, as `fitness`"
            }
            (false, true) => {
                "it does not read `function`, so a Python function would have no effect"
            }
            _ => return Ok(()),
        };
        Err(Error::at(format!("fitness.formula = {:?}", self.fitness.formula), cause))
    }

    /// Whether the task, the encoding and the world suit each other.
    fn find_misfit(&self) -> Result<(), Fault> {
        if let Some((only, reason)) = only_task(&self.genome) {
            if self.task != only {
                let cause = format!("{reason}, so its `task` is `{only}`, not `{}`", self.task);
                return fault(&["task", "genome.encoding"], cause);
            } else if self.world != WorldSettings::default() {
                let cause =
                    "trusses and swarms have worlds of their own, which `world` cannot change";
                return fault(&["world"], cause.into());
            } else if self.search.has_niches() {
                let cause = "trusses and swarms have no kind, so `search.niches` must be `none`";
                return fault(&["search.niches", "genome.encoding"], cause.into());
            }
        }
        let keys = ["task", "genome.encoding", "world.slope", "world.roughness"];
        self.task.definition().objection(self).map_or(Ok(()), |cause| fault(&keys, cause))
    }

    pub(super) fn find_fault(&self) -> Result<(), Fault> {
        let Self { physics, trial, fitness, confirm, search, .. } = self;
        if self.version != CONFIG_VERSION {
            let cause = format!("this sphyl reads version {CONFIG_VERSION}, not {}", self.version);
            return fault(&["version"], cause);
        }
        within("population", self.population, [2, 100_000])?;
        within("generations", self.generations, [1, 10_000_000])?;
        within("evaluations", self.evaluations, [0, i64::MAX as u64])?;
        within("seed", self.seed, [0, i64::MAX as u64])?;
        check_world(&self.world)?;
        within("physics.dt", physics.dt, [1e-6, 0.1])?;
        within("trial.duration", trial.duration, [0.01, 86_400.0])?;
        within("trial.settle", trial.settle, [0.0, 60.0])?;
        within("trial.speed_limit", trial.speed_limit, [0.1, 1e6])?;
        within("trial.starts", trial.starts, [1, 1000])?;
        within("trial.push", trial.push, [0.0, 100.0])?;
        within("trial.push_interval", trial.push_interval, [0.05, 86_400.0])?;
        within("trial.vary_friction", trial.vary_friction, [0.0, 0.9])?;
        within("trial.vary_mass", trial.vary_mass, [0.0, 0.9])?;
        within("trial.vary_compliance", trial.vary_compliance, [0.0, 0.9])?;
        within("fitness.length_exponent", fitness.length_exponent, [0.0, 3.0])?;
        within("fitness.horizon", fitness.horizon, [0.0, 86_400.0])?;
        within("fitness.backward_penalty", fitness.backward_penalty, [0.0, 1.0])?;
        within("confirm.share", confirm.share, [0.0, 1.0])?;
        within("confirm.finer", confirm.finer, [1, 64])?;
        within("confirm.longer", confirm.longer, [1, 64])?;
        if trial.push > 0.0 && matches!(self.genome.encoding(), "golem" | "swarm") {
            return fault(&["trial.push"], "only a jointed body can be pushed".into());
        }
        check_follow(&self.follow)?;
        check_pond(&self.pond, self)?;
        check_search(search)?;
        self.find_misfit()?;
        check_compete(&self.compete, self)?;

        if let Some(mistake) = fitness.formula.mistake() {
            return fault(&["fitness.formula"], format!("`fitness.formula`: {mistake}"));
        }
        if !glam::DVec3::from(fitness.heading).length().is_normal() {
            let cause = "`fitness.heading` must be a direction, such as [1, 0, 0]";
            return fault(&["fitness.heading"], cause.into());
        }

        let steps = trial.duration / physics.dt;
        if steps > MAX_STEPS {
            let cause = format!(
                "`trial.duration` / `physics.dt` is {steps:.0} steps; the limit is {MAX_STEPS:.0}"
            );
            return fault(&["trial.duration", "physics.dt"], cause);
        }
        match self.genome.build() {
            Ok(encoding) => self.check_training(&encoding),
            Err(error) => {
                let key = format!("genome.{}", error.place);
                fault(&[&key], format!("`{key}` {}", error.problem))
            }
        }
    }

    /// Whether a controller, its optimiser and its task suit each other.
    fn check_training(&self, encoding: &AnyEncoding) -> Result<(), Fault> {
        let (method, keys) = (self.search.method, ["search.method", "genome.encoding"]);
        let AnyEncoding::Policy(policy) = encoding else {
            let cause = "this `search.method` improves one body's controller: use `sphyl train`";
            return if method.is_optimiser() { fault(&keys, cause.into()) } else { Ok(()) };
        };
        let size = policy.design().sizes().0;
        if method == SearchMethod::CmaEs && size > MAX_CMA_PARAMETERS {
            let cause = format!(
                "CMA-ES takes {MAX_CMA_PARAMETERS} parameters at most, and this controller has {size}; `search.method=ars` takes more"
            );
            return fault(&["search.method", "genome.controller"], cause);
        }
        if method.is_optimiser() && size * self.population as usize > MAX_NUMBERS_TRIED {
            let cause = format!(
                "`population` times the controller's {size} parameters is over {MAX_NUMBERS_TRIED}"
            );
            return fault(&["population", "genome.controller"], cause);
        }
        if self.genome.gymnasium().is_some() != (self.task == Task::Gymnasium) {
            let cause = "a policy for one of Gymnasium's tasks has that task's senses, and can have no other";
            return fault(&["task", "genome.env"], cause.into());
        }
        if method.is_optimiser() && self.search.learning.tries > 0 {
            let cause = "`search.learning` is for newborns, and training has none";
            return fault(&["search.learning.tries"], cause.into());
        }
        Ok(())
    }
}

impl AnyEncoding {
    /// Fails as [`Config::check`] does.
    pub fn new(config: &Config) -> Result<Self, Error> {
        config.check()?;
        let mut settings = config.genome.clone();
        settings.see_lights(config.task.definition().lights());
        settings.build().map_err(|error| Error::at("settings", error))
    }
}
