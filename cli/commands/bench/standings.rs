//! One screen: each engine under its best settings for each question, and who clearly leads.

use sphyl_engines::benchmark::{Benchmark, Measurement, Metric, Question, Standing};
use sphyl_engines::{Engine, Family};

use super::tables::{figure, label};
use super::{Results, USUAL_STEP};
use crate::input::args::step_name;
use crate::terminal::output;
use crate::terminal::table::Table;

/// A row: its name, and the settings that it may choose among.
fn contenders(benchmark: &Benchmark) -> Vec<(String, Vec<Engine>)> {
    let row_of = |engine: Engine| match engine.family() {
        Family::Sphyl if engine == Engine::SphylHard => Engine::Sphyl.to_string(),
        Family::Sphyl => engine.to_string(),
        family => family.to_string().to_lowercase(),
    };
    // Explicit contacts are there to be studied, and are nobody's rival.
    let is_shown = |it: &&Engine| **it != Engine::SphylExplicit || benchmark.engines.len() == 1;
    let mut rows: Vec<(String, Vec<Engine>)> = Vec::new();
    for &engine in benchmark.engines.iter().filter(is_shown) {
        match rows.iter_mut().find(|row| row.0 == row_of(engine)) {
            Some(row) => row.1.push(engine),
            None => rows.push((row_of(engine), vec![engine])),
        }
    }
    rows
}

/// The step nearest to the usual one; but for what should be conserved, the finest, where even an
/// explicit integrator of high order is stable.
fn step_for(benchmark: &Benchmark, metric: Metric) -> f64 {
    if matches!(metric, Metric::Drift | Metric::EnergyError) {
        return benchmark.steps.iter().copied().fold(f64::INFINITY, f64::min);
    }
    let distance = |dt: &f64| (dt / USUAL_STEP).max(USUAL_STEP / dt);
    benchmark
        .steps
        .iter()
        .copied()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)))
        .unwrap_or(USUAL_STEP)
}

pub(super) fn print_key(benchmark: &Benchmark, percent: f64) -> anyhow::Result<()> {
    if let Some(fine) = benchmark.fine_step.map(step_name) {
        output::line(format!(
            "Cost: CPU ms a simulated second, to end within {percent}% of the engine's own travel at {fine} s."
        ))?;
    }
    let [step, finest] = [Metric::Time, Metric::Drift].map(|it| step_name(step_for(benchmark, it)));
    output::line(format!(
        "Drift in vacuum and energy error are at {finest} s, and the rest at {step} s."
    ))?;
    output::line(
        "Figures are medians, each under the engine's best settings for it; --all shows all.",
    )
}

fn heading(question: Question) -> (&'static str, &'static str) {
    match question {
        Question::CostOfError(_) => ("cost", "ms"),
        Question::At(Metric::Time, _) => ("step", "us"),
        Question::At(metric, _) => (label(metric).0, label(metric).1),
    }
}

fn cell(question: Question, standing: &Standing) -> String {
    match question {
        Question::CostOfError(_) if standing.value.is_infinite() => "never".into(),
        // Milliseconds are shown as millimetres are.
        Question::CostOfError(_) => figure(Metric::Drift, standing.value),
        Question::At(metric, _) => figure(metric, standing.value),
    }
}

/// The median distance at the finest step that it ran.
fn distance(inputs: &[Vec<Measurement>], engine: Engine) -> String {
    let finest =
        |input: &Vec<Measurement>| input.iter().rfind(|it| it.engine == engine)?.displacement;
    let mut all = Vec::from_iter(inputs.iter().filter_map(finest).map(|it| it.length()));
    all.sort_by(f64::total_cmp);
    match all.len() {
        0 => "-".into(),
        count => format!("{:.2}", (all[(count - 1) / 2] + all[count / 2]) / 2.0),
    }
}

pub(super) fn print(
    benchmark: &Benchmark,
    results: &Results<'_>,
    percent: f64,
) -> anyhow::Result<()> {
    let (rows, inputs) = (contenders(benchmark), results.inputs);
    let on_land = !results.workloads.iter().all(|it| it.swims());
    let metrics = [Metric::Time, Metric::BlowUps, Metric::Drift, Metric::EnergyError];
    let metrics = metrics.into_iter().chain(on_land.then_some(Metric::Penetration));
    let cost = benchmark.fine_step.map(|_| Question::CostOfError(percent / 100.0));
    let questions = Vec::from_iter(
        cost.into_iter().chain(metrics.map(|it| Question::At(it, step_for(benchmark, it)))),
    );
    // All answer for the same inputs: those that the least sampled engine was given.
    let shown = benchmark.samples_of(rows.iter().flat_map(|row| &row.1)).min(inputs.len());
    let answer = |engines: &[Engine], question| {
        let for_all = matches!(question, Question::At(Metric::Time | Metric::BlowUps | Metric::Penetration, dt) if Benchmark::is_coarse(dt));
        Standing::best(if for_all { inputs } else { &inputs[..shown] }, engines, question)
    };
    let answers = Vec::from_iter(
        rows.iter().map(|row| Vec::from_iter(questions.iter().map(|&it| answer(&row.1, it)))),
    );

    let names = questions
        .iter()
        .map(|&it| format!("{} {}", heading(it).0, heading(it).1).trim_end().to_owned());
    let mut headings = Vec::from_iter(["engine".into(), "goes m".into()].into_iter().chain(names));
    headings.extend(cost.map(|_| "cheapest with".into()));
    let mut table = Table::new(&Vec::from_iter(headings.iter().map(String::as_str)));
    for ((name, engines), answers) in rows.iter().zip(&answers) {
        let cheapest = answers[0].as_ref().filter(|it| cost.is_some() && it.value.is_finite());
        let goes = distance(&inputs[..shown], cheapest.map_or(engines[0], |it| it.engine));
        let cells = questions
            .iter()
            .zip(answers)
            .map(|(&question, it)| it.as_ref().map_or("-".into(), |it| cell(question, it)));
        let settings = cheapest.filter(|_| engines.len() > 1).map(|it| it.engine.to_string());
        table.row([name.clone(), goes].into_iter().chain(cells).chain(settings));
    }
    table.print()?;
    if !on_land && benchmark.engines.iter().any(|it| it.family() == Family::Mujoco) {
        output::line("MuJoCo has its own law of drag, so its distance differs.")?;
    }
    if shown < inputs.len() {
        output::line(format!(
            "Distance, cost, drift and energy are of the first {shown} of {}.",
            inputs.len()
        ))?;
    }

    let Some(ours) = rows.iter().position(|row| row.1[0].family() == Family::Sphyl) else {
        return Ok(());
    };
    for (row, theirs) in
        rows.iter().zip(&answers).filter(|(row, _)| row.1[0].family() != Family::Sphyl)
    {
        let list = |leads: fn(&Standing, &Standing) -> bool| {
            let each = questions.iter().zip(answers[ours].iter().zip(theirs));
            let led = each
                .filter(|(_, (a, b))| a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| leads(a, b)));
            let names = Vec::from_iter(led.map(|(&question, _)| heading(question).0));
            if names.is_empty() { "nothing".into() } else { names.join(", ") }
        };
        let (wins, losses) = (list(Standing::beats), list(|ours, theirs| theirs.beats(ours)));
        output::line(format!(
            "Against {}, Sphyl clearly wins on {wins}; and loses on {losses}.",
            row.1[0].family()
        ))?;
    }
    Ok(())
}
