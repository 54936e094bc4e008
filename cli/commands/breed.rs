//! `sphyl breed`: a page on loopback, in which a person picks the parents.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use sphyl_evolve::breeding::{Breeding, Source, Step};
use sphyl_evolve::{Config, ConfigSources, Creature, Override};

use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::web::Server;
use crate::web::breeding::kind::{self, Kind};
use crate::web::breeding::routes::routes;

const USUAL_PORT: u16 = 7496;

#[derive(clap::Args)]
#[command(after_help = "Every pick is stored at once, and the same command carries on where it \
    stopped. Other --from, --preset, --task or --set flags begin a new line, and keep the history.")]
pub(crate) struct Args {
    /// What to breed
    #[arg(value_enum, ignore_case = true, default_value = "creatures")]
    kind: Kind,

    /// The port on 127.0.0.1; 0 picks a free one [default: 7496, or a free one if that is taken]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// The folder for the history and for what is saved [default: breeding/KIND]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Start from up to six creature files, runs or built-in names; or `zoo`, `presets` or `random`
    #[arg(long, value_name = "CREATURE|RUN|zoo", num_args = 1..)]
    from: Vec<PathBuf>,

    /// The settings of random creatures, as in `evolve`
    #[arg(long, value_name = "NAME", conflicts_with = "from")]
    preset: Option<String>,

    /// The world: swim for water, or walk for land
    #[arg(long, value_name = "NAME")]
    task: Option<String>,

    /// Any one setting, such as genome.shape=box; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,

    /// Fixes every random choice of a new folder [default: from the clock]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Only print the address; do not open a browser
    #[arg(long)]
    no_open: bool,
}

/// Where the flags say to begin.
struct Start {
    source: Source,
    founders: Vec<Creature>,
    config: Config,
}

impl Args {
    /// The flags that choose a start, if there are any.
    fn flags(&self) -> Option<String> {
        let from = self.from.iter().map(|path| format!("--from {}", path.display()));
        let preset = self.preset.iter().map(|name| format!("--preset {name}"));
        let task = self.task.iter().map(|name| format!("--task {name}"));
        let set = self.set.iter().map(|assignment| format!("--set {assignment}"));
        let flags: Vec<String> = from.chain(preset).chain(task).chain(set).collect();
        (!flags.is_empty()).then(|| flags.join(" "))
    }

    fn start(&self) -> anyhow::Result<Start> {
        let task = self.task.iter().map(|name| Ok(Override::new("--task", "task", name)));
        let set = self.set.iter().map(|assignment| Override::parse("--set", assignment));
        let overrides = task.chain(set).collect::<Result<Vec<_>, _>>()?;
        let preset = self.preset.clone().unwrap_or_else(|| self.kind.preset().into());
        let mut sources = ConfigSources::default();
        sources.preset = Some(preset);
        let (label, mut founders) = self.kind.founders(&self.from, &sources.resolve()?)?;
        for founder in &mut founders {
            founder.settings = kind::for_breeding(&founder.settings, &overrides)?;
        }
        sources.overrides.clone_from(&overrides);
        let config = match founders.first() {
            Some(founder) => founder.settings.clone(),
            None => kind::for_breeding(&sources.resolve()?, &overrides)?,
        };
        for settings in founders.iter().map(|founder| &founder.settings).chain([&config]) {
            let (encoding, fitting) = (settings.genome.encoding(), Kind::of(settings));
            if fitting != self.kind {
                let (flags, fitting) = (self.flags().unwrap_or_default(), fitting.name());
                return Err(bad_input(format!(
                    "{flags}: gives a {encoding} genome; use `sphyl breed {fitting}`"
                )));
            }
        }
        Ok(Start { source: Source { label, flags: self.flags() }, founders, config })
    }
}

/// Whether the session's newest flags, if any are given now, are these.
fn carries_on(breeding: &Breeding, flags: Option<&str>) -> bool {
    let last_flags = breeding.sets().iter().rev().find_map(|set| match &set.step {
        Step::Start(source) => source.flags.as_deref(),
        _ => None,
    });
    breeding.shown().is_some() && (flags.is_none() || flags == last_flags)
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let kind = args.kind;
    let folder = args.out.clone().unwrap_or_else(|| Path::new("breeding").join(kind.name()));
    // Mistakes are found before a folder is made. An old session no longer needs its founders' files.
    let start = match args.start() {
        Err(error) if !folder.exists() => return Err(error),
        start => start,
    };
    let server = Server::on(args.port, USUAL_PORT)?;
    let clock = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let seed = args.seed.unwrap_or(clock.as_micros() as u64);
    let mut breeding = Breeding::open(&folder, kind.name(), seed)?;
    let verb = if carries_on(&breeding, args.flags().as_deref()) {
        "Carrying on"
    } else {
        let Start { source, founders, config } = start?;
        breeding.start(source, founders, &config)?;
        "Starting"
    };

    let routes = routes(kind, breeding)?;
    output::line(server.url())?;
    output::note(format!(
        "Open that address in a browser. {verb} in {}; every pick is stored. Ctrl-C stops.",
        folder.display()
    ));
    if !args.no_open && std::io::stdout().is_terminal() {
        open_browser(server.url());
    }
    server.serve(routes)
}

/// If this fails, the printed address still serves.
fn open_browser(url: String) {
    let has_screen =
        ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|key| std::env::var_os(key).is_some());
    let opener = match std::env::consts::OS {
        "macos" => "open",
        "windows" => "explorer",
        _ if has_screen => "xdg-open",
        _ => return,
    };
    let mut command = Command::new(opener);
    command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // In a group of its own, a browser that this starts outlives Ctrl-C.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    std::thread::spawn(move || command.status());
}
