// The page of `sphyl view`. It asks the server for every creature, and polls a run.

import { ArchiveMap } from "sphyl/archive.js";
import { fill, html, number, pageData } from "sphyl/dom.js";
import { Footfall } from "sphyl/footfall.js";
import { HistoryCharts } from "sphyl/history.js";
import { Kinds } from "sphyl/kinds.js";
import { Motion } from "sphyl/motion.js";
import { Player } from "sphyl/player.js";
import { facts, generationsDone, graphs, notices, runSummary, section } from "sphyl/sections.js";
import { relativeNotice } from "sphyl/sections.js";
import { ask } from "sphyl/server.js";
import { Toast } from "sphyl/toast.js";

const POLL_MILLISECONDS = 1000;
/** Each answer costs the server some fifty trials. */
const MEASURES_MILLISECONDS = 10_000;
const SERVER_GONE = "sphyl view has stopped. This page carries on when it is back.";

/** @type {{title: string, is_run: boolean, notices: string[]}} */
const { title, is_run, notices: firstNotices } = pageData();

const player = new Player();
const footfall = new Footfall(player);
const charts = new HistoryCharts();
const summary = html("p");
const messages = html("div", { role: "status" });
const problem = new Toast("alert");
const numbers = html("dl", { class: "facts card" });
const slider = html("input", { type: "range", id: "generation", min: 0, max: 0, value: 0 });
const label = html("label", { for: slider.id }, "Generation");
const sliderValue = html("span", { class: "clock" });
const follow = html("input", { type: "checkbox", checked: "" });
const generations = html(
  "div",
  { class: "generations controls", hidden: "" },
  html("div", { class: "timeline" }, label, slider, sliderValue),
  html("label", {}, follow, "Follow the newest"),
);
const hero = html("div", { class: "hero" }, player.element, numbers);
const creature = section("champion", "Creature", hero, footfall.element);
const caution = relativeNotice();
const evolution = section("evolution", "Evolution", caution, charts.element);
const kinds = new Kinds((kind) => watchElite(`/kind/${kind}`));
const gallery = section("kinds", "Kinds", kinds.element);
const map = new ArchiveMap(({ id }) => watchElite(`/elite/${id}`));
const archive = section("archive", "Archive", map.element);
const graphsBox = html("div");
const genome = section("inside", "Genome and brain", graphsBox);

/** @type {Overview?} */
let overview = null;
/** The request whose creature is on show. */
let shown = "";
/** @type {string?} The request for one that was chosen on the map or among the kinds. */
let elite = null;
let loading = false;
/** @type {Map<string, number>} The fitness of each kind that is on show. */
const exhibited = new Map();
/** The run whose measures are charted, and when they were asked for. */
let charted = { run: "", when: -Infinity };
/** @type {{run?: string, creature?: string}} Why the last request for each failed. */
const errors = {};

/** @param {string[]} all */
function showNotices(all) {
  if (all.join("") !== messages.textContent) fill(messages, ...notices(all));
}

/**
 * @param {keyof typeof errors} source
 * @param {string} [error]
 */
function showError(source, error) {
  if (errors[source] === error) return;
  errors[source] = error;
  problem.show(errors.run ?? errors.creature);
}

/**
 * The server's answer: `{ value }`, or `{ error }` in words for the page.
 * @param {string} path
 */
async function request(path) {
  const { value, error, gone } = await ask(path);
  return { value, error: gone ? SERVER_GONE : error };
}

/** The request for the chosen elite, or for the creature that led in the slider's generation. */
function wanted() {
  if (elite) return elite;
  const since = overview?.reigns.findLast((start) => start <= slider.valueAsNumber);
  return since === undefined ? "/creature" : `/creature/${since}`;
}

/**
 * @param {CreatureDetails} details
 * @param {"Champion" | "Elite"} role
 */
function showCreature(details, role) {
  const motion = new Motion(details.clip);
  creature.hidden = genome.hidden = false;
  const leader = `${role} from generation ${number(details.generation)}`;
  player.show(motion, is_run ? (details.name ?? leader) : "", is_run ? role.toLowerCase() : title);
  footfall.show(motion);
  fill(numbers, ...facts(details));
  fill(graphsBox, graphs(details));
  if (!is_run) fill(summary, `Task: ${details.task}`);
}

/** Asks for one creature at a time, so that a dragged slider builds no queue. */
async function loadCreature() {
  const [path, isElite] = [wanted(), elite !== null];
  if (loading || path === shown || overview?.reigns.length === 0) return;
  loading = true;
  const { value, error } = await request(path);
  loading = false;
  showError("creature", error);
  if (value) {
    shown = path;
    showCreature(value, isElite ? "Elite" : "Champion");
  }
  if (wanted() !== path) await loadCreature();
}

/** @param {string} chosen */
function watchElite(chosen) {
  elite = chosen;
  // A kind's request stays the same when a fitter creature takes its place.
  shown = "";
  follow.checked = false;
  player.element.scrollIntoView({ block: "center" });
  void loadCreature();
}

/** @param {Overview} latest */
async function loadKinds({ gallery }) {
  for (const [kind, fitness] of gallery) {
    if (exhibited.get(kind) === fitness) continue;
    const { value } = await ask(`/kind/${kind}`);
    if (!value) return;
    exhibited.set(kind, fitness);
    kinds.show(kind, value);
  }
}

/** @param {Overview} latest */
async function loadMeasures(latest) {
  const run = JSON.stringify([latest.plan, generationsDone(latest)]);
  if (run === charted.run || (latest.running && performance.now() < charted.when + MEASURES_MILLISECONDS)) return;
  const { value } = await ask("/measures");
  if (!value) return;
  charted = { run, when: performance.now() };
  charts.measures.show(value);
}

/** The charts of a long run are thinned, so the slider's own row is asked for. */
async function markGeneration() {
  const generation = slider.value;
  const { value } = await ask(`/stats/${generation}`);
  if (value && generation === slider.value) charts.mark(value);
}

function showGeneration() {
  if (follow.checked) [slider.value, elite] = [slider.max, null];
  fill(sliderValue, number(slider.valueAsNumber));
  void markGeneration();
  void loadCreature();
}

/** @param {Overview} latest */
function showRun(latest) {
  // If the run was started again, the same generation has another champion.
  const replanned = JSON.stringify(latest.plan) !== JSON.stringify(overview?.plan);
  const restarted = overview && generationsDone(latest) < generationsDone(overview);
  if (replanned || restarted) shown = "";
  if (restarted) elite = null;
  overview = latest;
  const done = generationsDone(latest);
  fill(summary, runSummary(latest));
  slider.max = String(Math.max(done - 1, ...latest.reigns.slice(-1), 0));
  generations.hidden = latest.reigns.length === 0;
  evolution.hidden = done === 0;
  caution.hidden = !latest.plan?.relative;
  if (done > 0) charts.show(latest.history);
  const names = latest.gallery.map(([kind]) => kind);
  gallery.hidden = names.length === 0;
  kinds.keep(names);
  for (const kind of exhibited.keys()) if (!names.includes(kind)) exhibited.delete(kind);
  archive.hidden = !latest.archive?.elites.length;
  if (latest.archive?.elites.length) map.show(latest.archive);
  showGeneration();
}

async function watchRun() {
  const { value, error } = await request("/run");
  showError("run", error);
  if (value) showNotices(value.notices);
  if (value && JSON.stringify(value) !== JSON.stringify(overview)) showRun(value);
  else if (value) void loadCreature();
  if (value) await loadKinds(value).then(() => loadMeasures(value));
  setTimeout(watchRun, POLL_MILLISECONDS);
}

slider.addEventListener("input", () => {
  elite = null;
  follow.checked = slider.value === slider.max;
  charts.stopReading();
  showGeneration();
});
follow.addEventListener("change", showGeneration);

player.element.append(generations);
gallery.hidden = creature.hidden = evolution.hidden = archive.hidden = genome.hidden = true;
fill(
  document.body,
  html("header", {}, html("div", {}, html("h1", {}, title), summary)),
  html("main", {}, messages, gallery, creature, archive, evolution, genome),
  html("div", { class: "toasts" }, problem.element),
);
showNotices(firstNotices);
void (is_run ? watchRun() : loadCreature());
