//! `sphyl sweep --slurm`: writes a study's runs as a job array, and submits it.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use sphyl_evolve::Lanes;
use sphyl_evolve::study::{Slot, Study, Sweep};

use crate::terminal::failure::bad_input;
use crate::terminal::output::{self, count};
use crate::terminal::shell::typed;

/// Slurm's own default for `MaxArraySize`.
const USUAL_ARRAY_SIZE: usize = 1001;
/// Slurm sends the signal up to a minute sooner than this; a checkpoint takes far less.
const WARNING_SECONDS: u32 = 20;
const LOGS: &str = "slurm";

#[derive(clap::Args)]
#[command(next_help_heading = "Slurm")]
#[group(id = "cluster")]
pub(super) struct Args {
    /// Submit the runs that are not done as a Slurm job array, and return
    #[arg(long)]
    pub(super) slurm: bool,

    /// Make the study and print the job script, but submit nothing
    #[arg(long, conflicts_with = "dry_run")]
    pub(super) print_script: bool,

    /// At most this many tasks, each taking several runs in turn [default: MaxArraySize]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    tasks: Option<u32>,

    /// At most this many tasks running at a time
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    at_once: Option<u32>,

    /// Options for sbatch, such as: -- --time=2:00:00 --partition=short --cpus-per-task=4
    #[arg(last = true, value_name = "SBATCH_OPTION")]
    options: Vec<String>,
}

impl Args {
    pub(super) fn is_wanted(&self) -> bool {
        self.slurm || self.print_script
    }

    pub(super) fn check(&self) -> anyhow::Result<()> {
        let has_options = self.tasks.or(self.at_once).is_some() || !self.options.is_empty();
        ensure!(
            self.is_wanted() || !has_options,
            bad_input("--tasks, --at-once and the options after `--` need --slurm")
        );
        for (place, option) in self.options.iter().enumerate() {
            let name = option.split('=').next().unwrap_or_default();
            let cause = if option.contains(char::is_control) {
                "a job script cannot hold a control character"
            } else if place == 0 && !option.starts_with('-') {
                "expected an option for sbatch, such as --time=1:00:00"
            } else if name == "--array" || name.starts_with("-a") || name == "--wrap" {
                "the sweep makes the array and its script; see --tasks and --at-once"
            } else {
                continue;
            };
            return Err(bad_input(format!("-- {option}: {cause}")));
        }
        Ok(())
    }
}

/// The most tasks in an array, from what `scontrol show config` prints.
fn array_limit(config: &str) -> usize {
    let number_after = |name: &str| {
        let rest = config.split_once(name)?.1.trim_start_matches([' ', '=']);
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<usize>().ok()
    };
    let size = number_after("MaxArraySize").unwrap_or(USUAL_ARRAY_SIZE);
    size.min(number_after("max_array_tasks").unwrap_or(size)).max(1)
}

/// One word of bash that stands for exactly these bytes, in printable ASCII.
fn shell_word(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._-+".contains(byte)) {
        return path.display().to_string();
    }
    format!("$'{}'", bytes.escape_ascii())
}

/// One word of an #SBATCH line, which no shell reads.
fn directive_word(text: &str) -> String {
    if !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || "\"'\\#".contains(c)) {
        return text.into();
    }
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

fn script(
    study: &Study,
    runs: &[Slot],
    sweep: &Sweep,
    args: &Args,
    program: Option<&Path>,
) -> anyhow::Result<String> {
    let config = Command::new("scontrol").args(["show", "config"]).output();
    let config = config.map(|config| config.stdout).unwrap_or_default();
    let limit = array_limit(&String::from_utf8_lossy(&config));
    let tasks = runs.len().min(limit).min(args.tasks.map_or(limit, |tasks| tasks as usize));
    let at_once = args.at_once.map(|most| format!("%{most}")).unwrap_or_default();
    let folder = fs::canonicalize(study.folder())?;
    let program = program
        .map_or_else(std::env::current_exe, std::path::absolute)
        .context("cannot find this program's own path")?;

    // Slurm's file patterns cannot hold every path. For the others, the script opens the log.
    let logs = folder.join(LOGS);
    let nameable =
        logs.to_str().filter(|path| !path.contains(|c: char| c == '\\' || c.is_control()));
    let (log, redirection) = match nameable {
        Some(path) => (format!("{}/%A_%a.log", path.replace('%', "%%")), String::new()),
        None => (
            "/dev/null".into(),
            format!(
                "exec >>\"$study/{LOGS}/${{SLURM_ARRAY_JOB_ID}}_$SLURM_ARRAY_TASK_ID.log\" 2>&1\n"
            ),
        ),
    };
    let options: Vec<String> = args.options.iter().map(|word| directive_word(word)).collect();
    let options =
        if options.is_empty() { String::new() } else { format!("#SBATCH {}\n", options.join(" ")) };
    let task = |first: usize| {
        let share = runs[first..].iter().step_by(tasks).map(|slot| super::job::name(*slot));
        format!("    '{}'\n", share.collect::<Vec<_>>().join(" "))
    };
    Ok(format!(
        r#"#!/bin/bash
#SBATCH --job-name=sphyl
#SBATCH --array=0-{last}{at_once}
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --signal=B:USR1@{WARNING_SECONDS}
#SBATCH --open-mode=append
#SBATCH --output={log}
{options}
# Each task's runs, as CONDITION:SEED. Conditions count from 0, in the order of study.json.
runs=(
{table})
study={folder}
{redirection}
# On USR1, sphyl saves its run and requeues the task. Until it listens, the signal must not end it.
trap '' USR1
exec {program} sweep --out "$study"{audit}{lanes} --job ${{runs[$SLURM_ARRAY_TASK_ID]}}"#,
        last = tasks - 1,
        log = directive_word(&log),
        table = (0..tasks).map(task).collect::<String>(),
        folder = shell_word(&folder),
        program = shell_word(&program),
        audit = if sweep.audit { " --audit" } else { "" },
        lanes = if sweep.execution.lanes == Lanes::Narrow { " --lanes narrow" } else { "" },
    ))
}

/// Gives the job's number. There is none under `--test-only`.
fn submit(script: &str, options: &[String]) -> anyhow::Result<Option<u64>> {
    // They are in the script too, but only here do they overrule SBATCH_ variables.
    let mut sbatch = (Command::new("sbatch").arg("--parsable").args(options))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .context("cannot run sbatch; --print-script writes a script to submit by hand")?;
    // If it refuses its options it reads nothing, and its exit code tells.
    let _ = sbatch.stdin.take().map(|mut input| writeln!(input, "{script}"));
    let reply = sbatch.wait_with_output()?;
    let job = String::from_utf8_lossy(&reply.stdout);
    let job = job.lines().find_map(|line| line.split(';').next()?.trim().parse().ok());
    match job {
        _ if reply.status.success() => Ok(job),
        Some(job) => anyhow::bail!("job {job} did not end well; see `sphyl status`"),
        None => anyhow::bail!("sbatch refused the job, and nothing was submitted"),
    }
}

pub(super) fn run(
    study: &Study,
    slots: &[Slot],
    sweep: &Sweep,
    args: &Args,
    program: Option<&Path>,
) -> anyhow::Result<()> {
    let (logs, folder) = (study.folder().join(LOGS), typed(study.folder()));
    study.update_table()?;
    let runs = &sweep.pending(study, slots);
    if runs.is_empty() {
        output::note(format!("Every run in {folder} is done, so there is nothing to submit"));
        return Ok(());
    }
    fs::create_dir_all(&logs).with_context(|| format!("cannot write {}", logs.display()))?;
    let script = script(study, runs, sweep, args, program)?;
    if args.print_script {
        return output::line(script);
    }
    let Some(job) = submit(&script, &args.options)? else { return Ok(()) };
    output::line(format!("Submitted {} as job {job}", count(runs.len(), "run")))?;
    output::line(format!("Next:\n  sphyl status {folder}\n  squeue --job {job}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_array_keeps_to_the_lower_of_slurms_two_limits() {
        assert_eq!(array_limit(""), 1001);
        assert_eq!(array_limit("MaxArraySize            = 40000\nMaxJobCount = 9"), 40_000);
        let both = "MaxArraySize = 40000\nSchedulerParameters = defer,max_array_tasks=500,x=1";
        assert_eq!(array_limit(both), 500);
    }
}
