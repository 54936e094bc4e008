//! `sphyl probe`: evolves the bodies on which an engine errs, and writes them as bug reports.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sphyl_engines::probe::{DURATION, FINER, Fault, Finding, Probe};

use crate::files::{self, csv};
use crate::input::args;
use crate::input::engine::EngineArgs;
use crate::terminal::failure::bad_input;
use crate::terminal::output;
use crate::terminal::progress::Progress;
use crate::terminal::shell::typed;
use crate::terminal::table::Table;

const FINDINGS: &str = "findings.csv";
const COLUMNS: [&str; 7] =
    ["model", "error", "value", "random_best", "command", "at_finer_step", "parts"];

#[derive(clap::Args)]
#[command(
    after_help = "It breeds small bodies and open-loop drives for drift in vacuum, energy from \
    nowhere, penetration, joint gaps and blow-ups. The worst case of each kind is shrunk, and \
    written as an MJCF model. findings.csv has the command that shows it again, from that folder."
)]
pub(crate) struct Args {
    #[command(flatten)]
    engine: EngineArgs,

    /// The folder for the findings
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    /// Replace the findings that are in DIR
    #[arg(long)]
    force: bool,

    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// The step in seconds
    #[arg(long, value_name = "S", default_value = "1/240", value_parser = args::step_size)]
    dt: f64,

    /// Bodies to evolve for each kind of error; as many random ones are tried beside them
    /// [default: what two cores try in about two minutes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000_000))]
    bodies: Option<u32>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<()> {
    let (engine, folder) = (args.engine.open()?, &args.out);
    let refuse = |cause: &str| Err(bad_input(format!("--out {}: {cause}", folder.display())));
    let faults = Fault::of(engine);
    let own_files = || {
        let of_faults = Fault::ALL.into_iter().flat_map(file_names);
        of_faults.chain([FINDINGS.into()]).map(|name| folder.join(name)).filter(|it| it.exists())
    };
    if let Some(file) = own_files().next_back().filter(|_| !args.force) {
        return refuse(&format!("{} is there already; --force replaces it", file.display()));
    } else if let Err(cause) = std::fs::create_dir_all(folder) {
        return refuse(&format!("cannot be made a folder: {cause}"));
    }

    let bodies = args.bodies.map_or_else(|| Probe::usual_bodies(engine), |it| it as usize);
    let probe = Probe { engine, dt: args.dt, bodies, seed: args.seed };
    let (progress, done) = (Progress::new("{msg}", Duration::from_secs(20)), Cell::new(0));
    let total = 2 * bodies * faults.len();
    let find = |&fault: &Fault| {
        probe.find(fault, |count| {
            done.set(done.get() + count);
            let text = format!("{fault}: {} of {total} bodies tried", done.get());
            progress.show(done.get() as u64, total as u64, text, false);
        })
    };
    let findings = faults.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    drop(progress);

    own_files().try_for_each(std::fs::remove_file)?;
    let rows = findings.iter().filter(|it| it.matters()).map(|it| write(folder, &probe, it));
    let rows = rows.collect::<anyhow::Result<Vec<_>>>()?;
    files::write(&folder.join(FINDINGS), &csv::to_bytes(COLUMNS, rows.into_iter())?)?;
    print(folder, &probe, &findings)
}

fn file_names(fault: Fault) -> [String; 2] {
    [format!("{fault}.xml"), format!("{fault}.controls.csv")]
}

fn command(probe: &Probe, finding: &Finding) -> String {
    let [model, controls] = file_names(finding.fault);
    let drive = match finding.fault {
        Fault::Energy => " --keyframe start".into(),
        _ if finding.controls.is_empty() => String::new(),
        _ => format!(" --controls {controls}"),
    };
    format!("sphyl sim {model} --engine {}{drive} --duration {DURATION} --json", probe.engine)
}

/// Writes its files, and gives its row of the findings.
fn write(folder: &Path, probe: &Probe, finding: &Finding) -> anyhow::Result<Vec<String>> {
    let Finding { fault, value, random_best, at_finer_step, parts, model, controls } = finding;
    let ([model_name, controls_name], command) = (file_names(*fault), command(probe, finding));
    let (engine, error) = (probe.engine.family().release(), in_words(*fault, *value));
    let heading = format!("<!-- {engine} ({}), {fault}: {error} -->\n", probe.engine);
    files::write(&folder.join(&model_name), (heading + model).as_bytes())?;
    if let Some((_, first)) = controls.first() {
        let headings =
            ["time".into()].into_iter().chain((0..first.len()).map(|it| format!("m{it}")));
        let row = |(time, values): &(f64, Vec<f32>)| {
            [time.to_string()].into_iter().chain(values.iter().map(f32::to_string)).collect()
        };
        files::write(
            &folder.join(controls_name),
            &csv::to_bytes(headings, controls.iter().map(row))?,
        )?;
    }
    let [value, random_best, finer] = [value, random_best, at_finer_step].map(f64::to_string);
    Ok(vec![model_name, fault.to_string(), value, random_best, command, finer, parts.to_string()])
}

fn in_words(fault: Fault, value: f64) -> String {
    let figure = |it: f64| {
        if it < 10.0 {
            format!("{it:.2}")
        } else if it < 1e6 {
            format!("{it:.0}")
        } else {
            format!("{it:.0e}")
        }
    };
    match fault {
        Fault::BlowUp if value == 0.0 => "none".into(),
        Fault::BlowUp => format!("after {:.3} s", 1.0 / value),
        _ if value.is_infinite() => "blows up".into(),
        Fault::Energy => format!("{}%", figure(100.0 * value)),
        _ => format!("{} mm", figure(1e3 * value)),
    }
}

fn print(folder: &Path, probe: &Probe, findings: &[Finding]) -> anyhow::Result<()> {
    let Probe { engine, dt, bodies, .. } = probe;
    output::line(format!(
        "{} ({engine}) for {DURATION} s at {} s: {bodies} evolved and {bodies} random bodies for each error",
        engine.family().release(),
        args::step_name(*dt)
    ))?;
    let finer = format!("at 1/{FINER} of the step");
    let mut table = Table::new(&["error", "found", "worst random", &finer, "parts", "model"]);
    for finding in findings {
        let Finding { fault, value, random_best, at_finer_step, parts, .. } = *finding;
        let figures = [value, random_best, at_finer_step].map(|it| in_words(fault, it));
        let [model, _] = file_names(fault);
        let kept = [parts.to_string(), model].into_iter().filter(|_| finding.matters());
        table.row([fault.to_string()].into_iter().chain(figures).chain(kept));
    }
    table.print()?;
    let commands = findings.iter().filter(|it| it.matters()).map(|it| command(probe, it));
    output::line(format!(
        "To see them again ({FINDINGS} has these commands):\n  cd {}",
        typed(folder)
    ))?;
    commands.map(|command| format!("  {command}")).try_for_each(output::line)
}
