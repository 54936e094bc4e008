// The pieces of a page that the report and the viewer share.

import { brainFigure } from "sphyl/brain.js";
import { counted, figure, html, number } from "sphyl/dom.js";
import { genomeFigure } from "sphyl/genome.js";

/** @import { Child } from "sphyl/dom.js" */

/**
 * @param {string} id
 * @param {string} title
 * @param {...Child} children
 */
export function section(id, title, ...children) {
  return html("section", { id }, html("h2", {}, title), ...children);
}

/**
 * How many generations are complete.
 * @param {Overview} overview
 */
export function generationsDone({ history }) {
  return (history.generation?.at(-1) ?? -1) + 1;
}

/**
 * @param {Overview} overview
 * @param {number} duration
 * @param {string} seed
 */
function pondSummary({ history, running }, duration, seed) {
  const [time, population, births] = ["time", "population", "births"].map((column) => history[column]?.at(-1));
  if (time === undefined) return `A pond · seed ${seed}`;
  const share = `${number(time)} of ${number(duration)} s`;
  const progress = time >= duration ? `${number(time)} s` : running ? `${share} so far` : `stopped after ${share}`;
  const state = population ? [progress, counted(population, "swimmer")] : [`extinct at ${number(time)} s`];
  return ["A pond", ...state, counted(births ?? 0, "birth"), `seed ${seed}`].join(" · ");
}

/**
 * What the run is, and how far it has come.
 * @param {Overview} overview
 */
export function runSummary(overview) {
  const { plan, history, running } = overview;
  if (plan?.duration) return pondSummary(overview, plan.duration, plan.seed);
  const [done, evaluations] = [generationsDone(overview), history.evaluations?.at(-1)];
  const spent = plan?.evaluations && (evaluations ?? 0) >= plan.evaluations;
  const unfinished = plan && "generation" in history && done < plan.generations && !spent;
  const share = unfinished && `${number(done)} of ${counted(plan.generations, "generation")}`;
  const whole = done > 0 && counted(done, "generation");
  const progress = share ? (running ? `${share} so far` : `stopped after ${share}`) : whole;
  const phrases = [
    plan && `Task: ${plan.task}`,
    plan && `population ${number(plan.population)}`,
    progress,
    evaluations && `${counted(evaluations, "creature")} tried`,
    plan && `seed ${plan.seed}`,
  ];
  return phrases.filter(Boolean).join(" · ");
}

/**
 * @param {Report["settings"]} settings
 * @param {string} title
 */
export function settingsList(settings, title = "Every setting of the run") {
  const rows = settings.map(([key, value]) => {
    return html("div", {}, html("dt", {}, key), html("dd", {}, value));
  });
  const list = html("dl", { class: "settings" }, ...rows);
  return html("details", { class: "card" }, html("summary", {}, title), list);
}

/** @param {string[]} messages */
export function notices(messages) {
  return messages.map((message) => html("p", { class: "notice" }, message));
}

/**
 * A creature's headline numbers.
 * @param {Replay} replay
 */
export function facts({ fitness, relative, generation, task, figures, measures, kind, parts }) {
  const born = `${relative ? "against its own rivals only; " : ""}born in generation ${number(generation)}`;
  const { duration, body_length, mass } = measures;
  return [
    fact("Fitness", number(fitness), born),
    ...figures.map(({ name, value, unit, note }) => fact(name, `${number(value)} ${unit}`.trim(), note)),
    task === "vortex"
      ? fact("Swarm", counted(parts, "agent"), `for ${number(duration)} s`)
      : fact(kind ? `Body: ${kind}` : "Body", counted(parts, "part"), `${number(body_length)} m at rest, ${number(mass)} kg`),
  ];
}

/** What goes with a curve of a contest's fitness, or with gains in it. */
export function relativeNotice() {
  const caution =
    "Fitness in a contest holds only against the rivals of that run and generation. " +
    "So it does not rise with progress, and a higher one does not mean a better creature.";
  return html("p", { class: "notice" }, caution);
}

/**
 * @param {string} name
 * @param {Child} value
 * @param {string} detail
 */
export function fact(name, value, detail) {
  const description = html("dd", {}, html("b", {}, value), html("span", {}, detail));
  return html("div", {}, html("dt", {}, name), description);
}

/** @param {CreatureDetails} details */
export function graphs({ genome, genome_text, brain, colours }) {
  const text = html("pre", { class: "genes", tabindex: 0 }, genome_text);
  const genes = genome ? genomeFigure(genome) : figure("Genome", "In its text form.", text);
  const figures = [genes, brain.length > 0 && brainFigure(brain, colours)];
  return html("div", { class: "graphs" }, ...figures);
}
