//! The examples at the end of each `--help`. A test runs those of each command, in their order.
//! Each must fit in 80 columns: a line that the terminal wraps cannot be pasted.

use clap::Command;

const OVERVIEW: &[&str] =
    &["evolve --task walk", "view runs/walk-001", "render eel -o eel.gif", "evolve --help"];

const OF_COMMANDS: &[(&str, &[&str])] = &[
    (
        "evolve",
        &[
            "evolve --preset menagerie --task walk",
            "evolve --task walk --seed 7",
            "evolve --preset sims --task compete --out runs/cube",
            "evolve --task walk --from eel --set world.slope=10",
            "evolve --print-config > mine.toml && sphyl evolve --config mine.toml",
        ],
    ),
    (
        "train",
        &[
            "train eel --task walk --generations 3",
            "train quadruped --generations 3 --set trial.push=0.5",
        ],
    ),
    (
        "pond",
        &[
            "pond --out runs/pond",
            "pond --seed 2 --duration 600 --set pond.taste=body_length",
            "pond --from moth --set pond.food=10 --set pond.depth=4",
        ],
    ),
    ("resume", &["evolve --out runs/swim", "resume runs/swim --generations 200"]),
    ("eval", &["eval eel hopper", "eval eel --task walk --dt 1/480 --json", "eval moth --reach"]),
    ("view", &["view hopper", "view eel --port 8000"]),
    ("breed", &["breed creatures --task walk", "breed biomorphs", "breed swarms --from whirlpool"]),
    ("report", &["evolve --out runs/swim", "report runs/swim -o swim.html"]),
    ("audit", &["audit eel", "audit eel tadpole --json"]),
    (
        "sweep",
        &[
            "sweep --vary search.elite=0.1,0.4 --seeds 1..10 --out elite",
            "sweep --vary task=swim,walk --seeds 1..10 --out tasks --dry-run",
            "sweep --seeds 1..10 --out cluster --slurm --print-script",
        ],
    ),
    ("status", &["sweep --seeds 1..3 --out study", "status study"]),
    (
        "compare",
        &[
            "sweep --vary search.elite=0.1,0.4 --seeds 1..10 --out elite",
            "compare elite --by search.elite",
        ],
    ),
    ("random", &["random --task walk -n 100 | sphyl eval -"]),
    ("mutate", &["mutate eel -n 20 | sphyl eval -"]),
    ("zoo", &["zoo", "zoo eel > mine.json"]),
    (
        "sim",
        &[
            "export hopper -o model.xml",
            "sim model.xml --drive sine --dt 1/240 --json",
            "sim model.xml --controls model.controls.csv",
            "sim robot.urdf --floating",
        ],
    ),
    ("dynamics", &["dynamics robot.xml --states states.json"]),
    ("bench", &["bench robot.xml eel --plot errors.svg", "bench --links"]),
    ("probe", &["probe --engine rapier-multibody --out findings"]),
    (
        "render",
        &[
            "render eel -o eel.gif",
            "render hopper --strip 8 -o gait.png",
            "render eel hopper golem -o three.png",
            "render embryo --growth -o growth.gif",
        ],
    ),
    ("inspect", &["inspect eel", "inspect eel --dot brain > brain.dot"]),
    (
        "export",
        &["export hopper -o hopper.xml", "export eel -o eel.glb", "export golem -o golem.stl"],
    ),
    ("import", &["import walking.gen -o walkers", "import 'X(X,X)' -o fork"]),
    (
        "swarm",
        &[
            "swarm whirlpool -o whirlpool.gif",
            "swarm '(200, 30, 3, 5, 0.06, 0.5, 10, 0.45, 0.05)' --json",
            "swarm '76 * (84, 5, 10, 0.3, 0.3, 15, 0.2, 0.7)' -o recipe.png",
        ],
    ),
    (
        "biomorph",
        &[
            "biomorph table -o table.json",
            "biomorph -2,-4,-4,3,3,0,-3,-3,7 -o tree.svg",
            "biomorph 2 1 0 1 -1 -1 0 0 2 6 3 --gait wiggle -o snake.json",
        ],
    ),
    ("race", &["race hopper bounder table", "race table spider crab -o race.gif"]),
    ("completions", &["completions bash > sphyl.bash", "completions zsh > _sphyl"]),
];

/// The command line, with its examples after whatever else each help ends with.
pub(crate) fn add_to(command: Command) -> Command {
    let add = |command: Command, (name, examples): &(&str, &[&str])| {
        command.mut_subcommand(name, |subcommand| append(subcommand, examples))
    };
    OF_COMMANDS.iter().fold(append(command, OVERVIEW), add)
}

fn append(command: Command, examples: &[&str]) -> Command {
    let notes = command.get_after_help().map(|notes| format!("{notes}\n\n")).unwrap_or_default();
    let examples: String = examples.iter().map(|example| format!("\n  sphyl {example}")).collect();
    command.after_help(format!("{notes}Examples:{examples}"))
}
