//! One screen: each engine under its best settings for each question, and who clearly leads.

use sphyl_engines::benchmark::{Benchmark, Measurement, Metric, Question, Standing};
use sphyl_engines::{Engine, Family};

use super::tables::{figure, label};
use super::{Results, USUAL_STEP};
use crate::input::args::step_name;
use crate::terminal::output;
use crate::terminal::table::Table;

/// The drift in vacuum whose cost is shown, in metres.
const DRIFT: f64 = 1e-3;

/// The settings that each row may choose among. A rival has all of its own, and each of ours is alone.
fn rows(benchmark: &Benchmark, on_land: bool) -> Vec<Vec<Engine>> {
    // Explicit contacts are there to be studied, and are nobody's rival.
    let is_idle = |it: Engine| it == Engine::SphylExplicit || (it == Engine::SphylHard && !on_land);
    let mut engines = benchmark.engines.clone();
    if !engines.iter().copied().all(is_idle) {
        engines.retain(|&it| !is_idle(it));
    }
    let share_a_row =
        |a: &Engine, b: &Engine| a.family() == b.family() && a.family() != Family::Sphyl;
    engines.chunk_by(share_a_row).map(Vec::from).collect()
}

/// The one nearest to the usual step.
fn shown_step(benchmark: &Benchmark) -> f64 {
    let distance = |dt: &f64| (dt / USUAL_STEP).max(USUAL_STEP / dt);
    let steps = benchmark.steps.iter().copied();
    steps.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(USUAL_STEP)
}

pub(super) fn print_key(benchmark: &Benchmark, percent: f64) -> anyhow::Result<()> {
    let accuracy = benchmark.fine_step.map(step_name).map_or(String::new(), |fine| {
        format!("to end within {percent}% of the engine's own travel at {fine} s,\nand ")
    });
    output::line(format!(
        "Costs are CPU ms a simulated second: {accuracy}to drift under 1 mm in vacuum. \
         The rest is at {} s. Each is a median, at the rival's best settings.",
        step_name(shown_step(benchmark))
    ))
}

/// Its column's heading, and its name in a sentence.
fn names(question: Question) -> (String, &'static str) {
    match question {
        Question::CostOf(Metric::Drift, _) => ("cost of 1 mm".into(), "drift"),
        Question::CostOf(_, share) => (format!("cost of {}%", (100.0 * share) as f32), "cost"),
        Question::At(Metric::Time, _) => ("step us".into(), "step time"),
        Question::At(Metric::Penetration, _) => ("sinks mm".into(), "sinking"),
        Question::At(metric, _) => {
            let (name, unit, _) = label(metric);
            (format!("{name} {unit}").trim_end().into(), name)
        }
    }
}

fn cell(question: Question, &Standing { value, at_least, .. }: &Standing) -> String {
    // Milliseconds are shown as millimetres are.
    match question {
        Question::CostOf(..) if value > at_least && value.is_infinite() => {
            format!(">{}", figure(Metric::Drift, at_least))
        }
        Question::CostOf(..) => figure(Metric::Drift, value),
        Question::At(metric, _) => figure(metric, value),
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

/// A row's answer to each question.
type Answers = Vec<Option<Standing>>;

pub(super) fn print(
    benchmark: &Benchmark,
    results: &Results<'_>,
    percent: f64,
) -> anyhow::Result<()> {
    let on_land = !results.workloads.iter().all(|it| it.swims());
    let (rows, inputs, dt) = (rows(benchmark, on_land), results.inputs, shown_step(benchmark));
    let mut questions = Vec::from_iter(
        benchmark.fine_step.map(|_| Question::CostOf(Metric::Error, percent / 100.0)),
    );
    questions.push(Question::CostOf(Metric::Drift, DRIFT));
    questions.extend(
        [Metric::Time, Metric::BlowUps, Metric::EnergyError].map(|it| Question::At(it, dt)),
    );
    questions.extend(on_land.then_some(Question::At(Metric::Penetration, dt)));

    // All answer for the same inputs: those that the least sampled engine was given.
    let sample = &inputs[..benchmark.samples_of(rows.iter().flatten()).min(inputs.len())];
    let answer = |engines: &[Engine], &question: &Question| match question {
        Question::At(metric, _) if metric != Metric::EnergyError && Benchmark::is_coarse(dt) => {
            Standing::best(inputs, engines, question)
        }
        _ => Standing::best(sample, engines, question),
    };
    let answers: Vec<Answers> =
        rows.iter().map(|row| questions.iter().map(|it| answer(row, it)).collect()).collect();

    let headings = Vec::from_iter(questions.iter().map(|&it| names(it).0));
    let headings = ["engine", "goes m"].into_iter().chain(headings.iter().map(String::as_str));
    let mut table = Table::new(&Vec::from_iter(headings.chain(["cheapest with"])));
    for (engines, answers) in rows.iter().zip(&answers) {
        let cheapest = answers[0].as_ref().filter(|it| it.value.is_finite()).map(|it| it.engine);
        let (name, settings) = match engines[..] {
            [only] => (only.to_string(), None),
            _ => {
                (engines[0].family().to_string().to_lowercase(), cheapest.map(|it| it.to_string()))
            }
        };
        let cells = questions
            .iter()
            .zip(answers)
            .map(|(&question, it)| it.as_ref().map_or("-".into(), |it| cell(question, it)));
        let goes = distance(sample, cheapest.unwrap_or(engines[0]));
        table.row([name, goes].into_iter().chain(cells).chain(settings));
    }
    table.print()?;
    if !on_land && benchmark.engines.iter().any(|it| it.family() == Family::Mujoco) {
        output::line("MuJoCo has its own law of drag, so its distance differs.")?;
    }
    if sample.len() < inputs.len() {
        output::line(format!(
            "Distance, costs and energy are of the first {} of {}.",
            sample.len(),
            inputs.len()
        ))?;
    }
    print_leads(&rows, &questions, &answers)
}

/// The first of ours, against each rival.
fn print_leads(
    rows: &[Vec<Engine>],
    questions: &[Question],
    answers: &[Answers],
) -> anyhow::Result<()> {
    let is_ours = |row: &[Engine]| row[0].family() == Family::Sphyl;
    for (row, theirs) in
        rows.iter().zip(answers).filter(|(row, _)| is_ours(&rows[0]) && !is_ours(row))
    {
        let list = |leader: &Answers, other: &Answers| {
            let leads = |&at: &usize| {
                leader[at].as_ref().zip(other[at].as_ref()).is_some_and(|(a, b)| a.beats(b))
            };
            let led =
                Vec::from_iter((0..questions.len()).filter(leads).map(|at| names(questions[at]).1));
            if led.is_empty() { "nothing".into() } else { led.join(", ") }
        };
        let (wins, losses) = (list(&answers[0], theirs), list(theirs, &answers[0]));
        let (rival, ours) = (row[0].family(), rows[0][0].settings());
        output::line(format!(
            "Against {rival}, Sphyl ({ours}) clearly wins on {wins}; and loses on {losses}."
        ))?;
    }
    Ok(())
}
