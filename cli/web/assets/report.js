// The page of `sphyl report`.

import { ArchiveMap } from "sphyl/archive.js";
import { figure, fill, html, number, pageData } from "sphyl/dom.js";
import { Footfall } from "sphyl/footfall.js";
import { HistoryCharts } from "sphyl/history.js";
import { Kinds } from "sphyl/kinds.js";
import { Motion } from "sphyl/motion.js";
import { Player } from "sphyl/player.js";
import { PondCharts } from "sphyl/pond-charts.js";
import { fact, facts, generationsDone, graphs } from "sphyl/sections.js";
import { notices, relativeNotice, runSummary, section, settingsList } from "sphyl/sections.js";
import { lineageElement } from "sphyl/lineage.js";

/** @type {Record<string, {tone: string, meaning: string} | undefined>} */
const VERDICTS = {
  sound: { tone: "good", meaning: "It passed every check that was made." },
  fragile: { tone: "doubtful", meaning: "No sign of cheating, but its score cannot be relied on." },
  exploit: { tone: "bad", meaning: "Its score comes from a flaw in the simulation or the trial." },
};

const POND_KINDS = "Of each kind, the fastest in the pond. Here it is alone, and its speed is toward a light.";

/** @param {Audit} audit */
function verdict({ verdict, complete }) {
  return html("span", { class: `pill ${VERDICTS[verdict]?.tone ?? ""}` }, complete ? verdict : `${verdict} (incomplete)`);
}

/** @param {Audit} audit */
function checksPassed({ checks }) {
  return `${checks.filter((check) => check.passed).length} of ${checks.length} checks passed`;
}

/**
 * The player, and a way to put an ancestor or another kind in it.
 * @param {CreatureDetails} champion
 * @param {Audit?} audit
 */
function championSection(champion, audit) {
  const player = new Player();
  const footfall = new Footfall(player);
  const back = html("button", { class: "back" }, "Back to the champion");
  const name = champion.name ?? "The champion";
  player.element.append(back);
  const numbers = html("dl", { class: "facts card" });

  /**
   * @param {Replay?} other With none, the champion.
   * @param {string} role
   */
  const show = (other, role = "Ancestor") => {
    const motion = new Motion((other ?? champion).clip);
    if (other) player.show(motion, `${role}, generation ${number(other.generation)}`, role.toLowerCase());
    else player.show(motion, name);
    footfall.show(motion);
    const audited = audit && !other && fact("Audit", verdict(audit), checksPassed(audit));
    fill(numbers, ...facts(other ?? champion), audited);
    back.hidden = !other;
  };
  /** @type {typeof show} */
  const watch = (other, role) => {
    show(other, role);
    player.play(true);
    player.element.scrollIntoView({ block: "center" });
    player.element.querySelector("canvas")?.focus({ preventScroll: true });
  };
  back.addEventListener("click", () => watch(null));
  show(null);

  const hero = html("div", { class: "hero" }, player.element, numbers);
  return { element: section("champion", "Champion", hero, footfall.element), watch };
}

/** @param {Audit} audit */
function auditSection(audit) {
  /** @type {(tone: string, result: string, text: string, detail: string) => HTMLElement} */
  const row = (tone, result, text, detail) => {
    const words = html("p", {}, sentence(text), html("small", {}, detail));
    return html("li", {}, html("span", { class: `pill ${tone}` }, result), words);
  };
  const rows = [
    ...audit.checks.map(({ name, finding, requirement, passed }) =>
      row(passed ? "good" : "bad", passed ? "pass" : "fail", finding, `${name}: ${requirement}`),
    ),
    ...audit.skipped.map(({ name, reason }) => row("", "skip", reason, name)),
  ];
  const meaning = [VERDICTS[audit.verdict]?.meaning, ...audit.reasons.map(sentence)].join(" ");
  const lead = html("p", { class: "lead" }, verdict(audit), meaning);
  return section("audit", "Audit", lead, html("ul", { class: "checks card" }, ...rows));
}

/** @param {string} text */
function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1).replace(/\.?$/, ".");
}

/**
 * @param {Report["kinds"]} replays
 * @param {((replay: Replay, role: string) => void) | undefined} watch
 * @param {string} [which] Says how they were chosen.
 */
function kindsSection(replays, watch, which) {
  const byKind = new Map(replays);
  const kinds = new Kinds((kind) => watch?.(/** @type {Replay} */ (byKind.get(kind)), `The best ${kind}`), which);
  byKind.forEach((replay, kind) => kinds.show(kind, replay));
  return section("kinds", "Kinds", kinds.element);
}

/**
 * @param {Overview} overview
 * @param {MeasureHistory} measures
 */
function evolutionSection({ history, plan }, measures) {
  const charts = new HistoryCharts();
  charts.show(history);
  charts.measures.show(measures);
  return section("evolution", "Evolution", plan?.relative && relativeNotice(), charts.element);
}

/**
 * @param {Overview} overview
 * @param {string?} png
 */
function pondSection({ history }, png) {
  const charts = new PondCharts();
  charts.show(history);
  const picture = png && html("img", { src: `data:image/png;base64,${png}`, alt: "The whole pond, from above" });
  const text = "The pale balls are food. Below, swimmers are taken out and tried alone, as followers of lights.";
  return section("pond", "Pond", picture && figure("At its last checkpoint", text, picture), charts.element);
}

/** @param {Archive} archive */
function archiveSection(archive) {
  const map = new ArchiveMap(null);
  map.show(archive);
  return section("archive", "Archive", map.element);
}

/** @type {Report} */
const { overview, champion, audit, story: lineage, kinds, measures, pond, settings, version } = pageData();
const headline = champion && championSection(champion, audit);
const isPond = Boolean(overview.plan?.duration);
const caution = overview.plan?.relative && relativeNotice();
const sections = [
  isPond && pondSection(overview, pond),
  kinds.length > 0 && kindsSection(kinds, headline?.watch, isPond ? POND_KINDS : undefined),
  headline?.element,
  generationsDone(overview) > 0 && evolutionSection(overview, measures),
  overview.archive?.elites.length && archiveSection(overview.archive),
  lineage && section("ancestry", "Ancestry", caution, lineageElement(lineage, headline?.watch ?? null)),
  champion && section("inside", "Genome and brain", graphs(champion)),
  audit && auditSection(audit),
].filter((element) => element instanceof HTMLElement);
const links = sections.map((element) => {
  return html("a", { href: `#${element.id}` }, element.querySelector("h2")?.textContent);
});

fill(
  document.body,
  html(
    "header",
    {},
    html("div", {}, html("h1", {}, overview.title), html("p", {}, runSummary(overview))),
    html("nav", { "aria-label": "Sections" }, ...links),
  ),
  html("main", {}, ...notices(overview.notices), ...sections),
  html("footer", {}, settings.length > 0 && settingsList(settings), `Made by Sphyl ${version}`),
);
