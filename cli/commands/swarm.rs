//! `sphyl swarm`: runs one swarm, to a picture, a film, a table or a creature file.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::Serialize;
use serde::de::value::{Error as NameError, StrDeserializer};
use sphyl_evolve::{Creature, GenomeSettings};
use sphyl_genome::Mechanism;
use sphyl_physics::swarm::{Edges, Recipe, STEP_RATE, Swarm};
use sphyl_render::{Film, SwarmFrame};

use crate::files;
use crate::files::csv::CsvFile;
use crate::files::film::{self, Format};
use crate::input::swarms;
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::terminal::table::Table;

const MAX_AGENTS: i64 = 1_000_000;
const MAX_STEPS: i64 = 10_000_000;
/// A film's agents, summed over its frames: about 500 MB.
const MAX_FILMED: u64 = 30_000_000;
/// In pixels.
const MAX_SIDE: usize = 1800;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A preset; the numbers N R Vn Vm c1 c2 c3 c4 c5; a Swarm Chemistry recipe, `N * (...)`;
    /// a file with any of those; or a bred or evolved swarm
    #[arg(required = true, value_name = "PRESET|PARAMETERS|FILE", allow_negative_numbers = true)]
    swarm: Vec<String>,

    /// How long to run it; a film shows 30 steps a second
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u32).range(0..=MAX_STEPS))]
    steps: u32,

    /// Fixes the start and every random swerve
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// At the sides of the square: walls, wrap, torus (wrap, and see through) or open [default: walls]
    #[arg(long, value_name = "RULE", value_parser = edges)]
    edges: Option<Edges>,

    /// This many agents in all, in a square that keeps their density
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_AGENTS))]
    agents: Option<u32>,

    /// OUT.png (the last step), OUT.gif, OUT.mp4, OUT.csv (every agent at every step), or OUT.json
    /// (a creature file)
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,

    /// Print the last step's measures as JSON
    #[arg(long)]
    json: bool,
}

fn edges(name: &str) -> Result<Edges, NameError> {
    serde::Deserialize::deserialize(StrDeserializer::new(&name.to_lowercase()))
}

#[derive(Serialize)]
struct Summary {
    agents: usize,
    steps: u32,
    mean_speed: f64,
    max_speed: f64,
    polarization: f64,
    rotation: f64,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let source = args.swarm.join(" ");
    let mut creature = swarms::open(&source)?;
    if let (GenomeSettings::Swarm(settings), Some(edges)) =
        (&mut creature.settings.genome, args.edges)
    {
        settings.edges = edges;
    }
    let Ok(Mechanism::Swarm(recipe)) = creature.grow().map(|phenotype| phenotype.mechanism) else {
        return Err(bad_input(format!(
            "{source}: is a creature with a body, and no swarm; try `sphyl render`"
        )));
    };
    let recipe = args.agents.map_or(recipe.clone(), |agents| with_agents(recipe, agents));
    let mut swarm = Swarm::new(&recipe, args.seed);
    match &args.out {
        Some(out) => write(out, &mut swarm, creature, &args)?,
        None => (0..args.steps).for_each(|_| swarm.step()),
    }
    print(&swarm, &args)
}

/// The same species in the same proportions and at the same density, but `agents` in all.
fn with_agents(mut recipe: Recipe, agents: u32) -> Recipe {
    let total: f64 = recipe.species.iter().map(|species| f64::from(species.agents)).sum();
    let (scale, mut before) = (f64::from(agents) / total, 0.0);
    for species in &mut recipe.species {
        let after = before + f64::from(species.agents);
        species.agents = ((after * scale).round() - (before * scale).round()) as u32;
        before = after;
    }
    recipe.space.side *= scale.sqrt() as f32;
    recipe
}

/// Runs the swarm to its end, and writes what the name of `out` asks for.
fn write(out: &Path, swarm: &mut Swarm, mut creature: Creature, args: &Args) -> anyhow::Result<()> {
    let recipe = swarm.recipe().clone();
    let side = (recipe.space.side as usize).clamp(600, MAX_SIDE) / 2 * 2;
    let mut film = |format| {
        let filmed = (u64::from(args.steps) + 1) * swarm.positions().len() as u64;
        let excess =
            format!("--steps: a film holds at most {MAX_FILMED} agents times steps, not {filmed}");
        ensure!(filmed <= MAX_FILMED, bad_input(excess));
        let mut frames = vec![SwarmFrame::of(swarm)];
        for _ in 0..args.steps {
            swarm.step();
            frames.push(SwarmFrame::of(swarm));
        }
        let draw = |frame: usize| frames[frame].draw(&recipe, side);
        film::write(out, &Film::new([side; 2], STEP_RATE, frames.len(), &draw), format)
    };
    match files::extension(out).as_str() {
        "gif" => film(Format::Gif)?,
        "mp4" => film(Format::Mp4)?,
        "csv" => write_table(out, swarm, args.steps)?,
        "png" => {
            (0..args.steps).for_each(|_| swarm.step());
            files::write(out, &SwarmFrame::of(swarm).draw(&recipe, side).png())?;
        }
        "json" => {
            ensure!(
                args.agents.is_none(),
                bad_input("--agents: a creature file keeps the swarm's own number")
            );
            (0..args.steps).for_each(|_| swarm.step());
            creature.score()?;
            files::write(out, creature.to_json().as_bytes())?;
        }
        _ => {
            let endings = ".png, .gif, .mp4, .csv or .json";
            return Err(bad_input(format!("{}: the name must end in {endings}", out.display())));
        }
    }
    output::note(format!("wrote {}", out.display()));
    Ok(())
}

fn write_table(out: &Path, swarm: &mut Swarm, steps: u32) -> anyhow::Result<()> {
    let mut file = CsvFile::create(out, &["step", "agent", "species", "x", "y", "vx", "vy"])?;
    for step in 0..=steps as usize {
        if step > 0 {
            swarm.step();
        }
        for (agent, species) in swarm.recipe().species_of_agents().enumerate() {
            let (at, velocity) = (swarm.positions()[agent], swarm.velocities()[agent]);
            let motion = [at.x, at.y, velocity.x, velocity.y].map(|value| value.to_string());
            file.row([step, agent, species].map(|index| index.to_string()).iter().chain(&motion))?;
        }
    }
    file.finish()
}

fn print(swarm: &Swarm, args: &Args) -> anyhow::Result<()> {
    let order = swarm.order();
    let summary = Summary {
        agents: swarm.positions().len(),
        steps: args.steps,
        mean_speed: order.mean_speed,
        max_speed: order.max_speed,
        polarization: order.polarization,
        rotation: order.rotation.abs(),
    };
    if args.json {
        return output::json_line(&summary);
    }
    let mut table =
        Table::new(&["agents", "steps", "mean speed", "max speed", "polarization", "rotation"]);
    let figures = [summary.mean_speed, summary.max_speed, summary.polarization, summary.rotation];
    let counts = [summary.agents.to_string(), summary.steps.to_string()];
    table.row(counts.into_iter().chain(figures.map(|figure| format!("{figure:.3}"))));
    table.print()
}
