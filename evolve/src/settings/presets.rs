//! The named starting points for a config.

use sphyl_genome::biomorph::BiomorphSettings;
use sphyl_genome::graph::{BodyPlan, GraphSettings};

use super::{
    CompeteSettings, Config, ConfirmSettings, DragLaw, FitnessSettings, Niching, PhysicsSettings,
    SearchMethod, SearchSettings, Task, TrialSettings, WorldSettings,
};
use crate::encoding::{Genome, GenomeSettings};

/// Makes a preset's settings.
type Preset = fn() -> Config;

/// The named starting points for a config.
pub const PRESETS: &[(&str, Preset)] = &[
    ("default", Config::default),
    ("taylor-massey", Config::taylor_massey),
    ("sims", Config::sims),
    ("biomorph", Config::biomorph),
    ("swarm", Config::swarm),
    ("golem", Config::golem),
    ("framsticks", Config::framsticks),
    ("menagerie", Config::menagerie),
    ("cells", Config::cells),
    ("pond", Config::pond),
];

impl Config {
    /// Animals of many kinds at once: body plans, fins, and a niche for each kind.
    pub fn menagerie() -> Self {
        Self {
            population: 480,
            generations: 100,
            world: WorldSettings {
                box_drag: DragLaw::Quadratic,
                lift: 1.0,
                no_load_speed: 14.0,
                ..WorldSettings::default()
            },
            // Body plans face −x.
            fitness: FitnessSettings {
                heading: [-1.0, 0.0, 0.0],
                backward_penalty: 0.7,
                length_exponent: 0.0,
                ..FitnessSettings::default()
            },
            trial: TrialSettings { hold_pose: true, perturb: true, ..TrialSettings::default() },
            search: SearchSettings {
                niches: Niching::Closed,
                crossover: 0.1,
                graft: 0.0,
                ..SearchSettings::default()
            },
            genome: GenomeSettings::Graph(GraphSettings::menagerie()),
            ..Self::default()
        }
    }

    /// The menagerie's legged bodies, in one population of the usual size. `walk-upright` starts
    /// from it if no preset is named.
    pub(crate) fn legged() -> Self {
        let (mut config, mut genome) = (Self::menagerie(), GraphSettings::menagerie());
        (config.search.niches, genome.plans) = (Niching::None, vec![BodyPlan::Legged]);
        let Self { population, generations, .. } = Self::default();
        Self { population, generations, genome: GenomeSettings::Graph(genome), ..config }
    }

    /// Bodies that develop from an egg, after Dellaert and Beer. Some cells are fins.
    pub fn cells() -> Self {
        Self {
            world: WorldSettings {
                box_drag: DragLaw::Quadratic,
                lift: 1.0,
                ..WorldSettings::default()
            },
            genome: GenomeSettings::Cells(Default::default()),
            ..Self::default()
        }
    }

    /// The menagerie's smaller swimmers, with eyes, in a pond after Ventrella's Gene Pool.
    pub fn pond() -> Self {
        use BodyPlan::*;
        let (mut genome, Self { world, .. }) = (GraphSettings::menagerie(), Self::menagerie());
        (genome.plans, genome.max_parts) = (vec![Finned, Fish, Radial, Worm], 10);
        let genome = GenomeSettings::Graph(genome);
        let mut config = Self { task: Task::Pond, world, genome, ..Self::default() };
        config.suit_a_pond();
        config
    }

    /// What a pond needs of any preset: its founders, eyes, and children that mostly take after a
    /// parent, since no elite is kept.
    pub(crate) fn suit_a_pond(&mut self) {
        (self.population, self.generations) = (500, Self::default().generations);
        self.genome.see_lights(1);
        self.search = SearchSettings { crossover: 0.2, graft: 0.05, ..SearchSettings::default() };
    }

    /// The set-up of Taylor & Massey (2001): capsules, ball joints, servos and their search.
    pub fn taylor_massey() -> Self {
        Self {
            fitness: FitnessSettings { length_exponent: 0.0, ..FitnessSettings::default() },
            confirm: ConfirmSettings { enabled: false, ..ConfirmSettings::default() },
            search: SearchSettings::taylor_massey(),
            genome: GenomeSettings::Graph(GraphSettings::taylor_massey()),
            ..Self::default()
        }
    }

    /// The set-up of Sims (1994): boxes, seven joints and torque effectors. A fifth survive, and
    /// have offspring in proportion to their fitness.
    pub fn sims() -> Self {
        let search = SearchSettings::taylor_massey();
        Self {
            search: SearchSettings { method: SearchMethod::Proportional, ..search },
            genome: GenomeSettings::Graph(GraphSettings::sims()),
            compete: CompeteSettings { species: 2, start: 1.0, ..CompeteSettings::default() },
            ..Self::taylor_massey()
        }
    }

    /// Dawkins' biomorphs and their gaits, selected for speed on land in m/s.
    pub fn biomorph() -> Self {
        let mut genome = BiomorphSettings::default();
        // A trial costs as much as its branches, and twigs add little to a gait.
        genome.max_branches = 32;
        Self {
            task: Task::Walk,
            population: 150,
            generations: 60,
            fitness: FitnessSettings { length_exponent: 0.0, ..FitnessSettings::default() },
            genome: GenomeSettings::Biomorph(genome),
            ..Self::default()
        }
    }

    /// Framsticks' f1 genotypes, on land.
    pub fn framsticks() -> Self {
        Self {
            task: Task::Walk,
            genome: GenomeSettings::Framsticks(Default::default()),
            ..Self::default()
        }
    }

    /// BoidsSB's swarms, selected for a vortex.
    pub fn swarm() -> Self {
        Self {
            task: Task::Vortex,
            population: 50,
            generations: 25,
            trial: TrialSettings { settle: 0.0, early_stops: false, ..TrialSettings::default() },
            confirm: ConfirmSettings { longer: 3, ..ConfirmSettings::default() },
            // Three mutations are the paper's rate of 50%.
            search: SearchSettings {
                mutations: 3.0,
                mutations_deviation: 0.0,
                graft: 0.0,
                ..SearchSettings::taylor_massey()
            },
            genome: GenomeSettings::Swarm(Default::default()),
            ..Self::default()
        }
    }

    /// GOLEM's trusses, evolved from nothing for the distance that they crawl in 12 cycles.
    pub fn golem() -> Self {
        // Unlike `distance`, this is fair to the longer trial that confirms it.
        let formula = "6 * speed".parse().expect("the formula is valid");
        Self {
            task: Task::Walk,
            population: 200,
            generations: 80,
            physics: PhysicsSettings { dt: 0.1, ..PhysicsSettings::default() },
            trial: TrialSettings { duration: 6.0, ..TrialSettings::default() },
            fitness: FitnessSettings { formula, ..FitnessSettings::default() },
            search: SearchSettings {
                method: SearchMethod::SteadyState,
                crossover: 0.0,
                graft: 0.0,
                mutations: 1.0,
                mutations_deviation: 0.0,
                ..SearchSettings::taylor_massey()
            },
            genome: GenomeSettings::Golem(Default::default()),
            ..Self::default()
        }
    }

    /// Settings under which a genome that was written by hand grows as it is written.
    pub(crate) fn suiting(genome: &Genome) -> Self {
        if let Genome::Graph(graph) = genome {
            let genome = GenomeSettings::Graph(GraphSettings::menagerie().with_room_for(graph));
            let Self { world, trial, .. } = Self::menagerie();
            return Self { genome, world, trial, ..Self::default() };
        }
        let mut presets = PRESETS.iter().map(|(_, preset)| preset());
        presets.find(|preset| preset.genome.encoding() == genome.encoding()).unwrap_or_default()
    }

    /// The first preset of this encoding, around these settings: a swarm or a truss fits no other.
    /// Bodies with plans get the laws, the start and the breeding that they move and vary under.
    pub(crate) fn preset_for(genome: GenomeSettings) -> Self {
        if matches!(&genome, GenomeSettings::Graph(graph) if !graph.plans.is_empty()) {
            return Self { genome, ..Self::legged() };
        }
        let mut presets = PRESETS.iter().map(|(_, preset)| preset());
        let preset = presets.find(|preset| preset.genome.encoding() == genome.encoding());
        Self { genome, ..preset.unwrap_or_default() }
    }
}
