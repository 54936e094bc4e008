// The page of `sphyl report` on a study.

import { counted, fill, html, number, pageData } from "sphyl/dom.js";
import { Motion } from "sphyl/motion.js";
import { Player } from "sphyl/player.js";
import { notices, relativeNotice, section, settingsList } from "sphyl/sections.js";

/** @typedef {{title: string, file: string, svg: string}} StudyFigure */
/**
 * @typedef {object} Champion
 * @property {number} seed
 * @property {string} folder
 * @property {number} rank
 * @property {number} value
 * @property {number} parts
 * @property {string?} headline
 * @property {string?} png
 * @property {Clip?} clip
 */
/** @typedef {{title: string, column: string, runs: number, champions: Champion[]}} Shelf */
/** @typedef {{within: string, cells: string[], significant: boolean}} Row */
/** @typedef {{caption: string, headings: string[], essential: number, rows: Row[]}} Table */
/**
 * @typedef {object} StudyReport
 * @property {string} title
 * @property {string} summary
 * @property {string[]} notices
 * @property {string[]} findings
 * @property {{curves: StudyFigure, spread: StudyFigure, relative: boolean}[]} panels
 * @property {[Table, Table]} tables
 * @property {string} legend
 * @property {Shelf[]} shelves
 * @property {[string, string][]} settings
 * @property {string} version
 */

/** @type {StudyReport} */
const study = pageData();

/** @param {StudyFigure} figure */
function figureCard({ title, file, svg }) {
  const src = `data:image/svg+xml;base64,${svg}`;
  const link = html("a", { href: src, download: file }, file);
  const picture = html("img", { src, alt: title });
  return html("figure", { class: "card plot" }, picture, html("figcaption", {}, link));
}

function figures() {
  const explanation =
    "Lines are medians over the seeds, in a band from the lower quartile to the upper. " +
    "Dots are single runs at their end, with the median and its 95% bootstrap interval.";
  const cards = study.panels.flatMap(({ curves, spread }) => [curves, spread].map(figureCard));
  const lead = html("p", { class: "lead" }, explanation);
  const caution = study.panels.some((panel) => panel.relative) && relativeNotice();
  return section("figures", "Figures", lead, caution, html("div", { class: "pair" }, ...cards));
}

/** @param {Table} table */
function table({ caption, headings, essential, rows }) {
  /** @type {(tag: "th" | "td", texts: string[]) => HTMLElement[]} */
  const cells = (tag, texts) =>
    texts.map((text, column) => html(tag, column < essential ? {} : { class: "minor" }, text));
  const lines = rows.flatMap(({ within, cells: texts, significant }, place) => {
    const heading = html("th", { colspan: essential, scope: "rowgroup" }, within);
    const isFirst = within !== (rows[place - 1]?.within ?? "");
    const row = html("tr", significant ? { class: "significant" } : {}, ...cells("td", texts));
    return [isFirst && html("tr", {}, heading), row];
  });
  const head = html("thead", {}, html("tr", {}, ...cells("th", headings)));
  const whole = html("table", {}, html("caption", {}, caption), head, html("tbody", {}, ...lines));
  return rows.length > 0 && html("div", { class: "card table", tabindex: 0 }, whole);
}

function comparison() {
  const hasPairs = study.tables[1].rows.length > 0;
  const order = "Of each pair the higher is first. Those in bold differ significantly: Holm's p is under 0.05.";
  const lead = hasPairs && html("p", { class: "lead" }, `${order} ${study.legend}`);
  const tables = html("div", { class: "pair" }, ...study.tables.map(table));
  return section("comparison", "Comparison", lead, tables);
}

function champions() {
  const stage = html("div");
  /** @type {Player | undefined} */
  let player;
  /** @type {(clip: Clip, caption: string) => void} */
  const watch = (clip, caption) => {
    player ??= new Player();
    fill(stage, player.element);
    player.show(new Motion(clip), caption);
    player.play(true);
    player.element.scrollIntoView({ block: "center" });
    player.element.querySelector("canvas")?.focus({ preventScroll: true });
  };
  /** @type {(shelf: Shelf, champion: Champion) => HTMLElement} */
  const card = ({ title, column, runs }, { seed, folder, rank, value, parts, headline, png, clip }) => {
    const [name, alt] = [`${title}, seed ${seed}`, `A creature of ${counted(parts, "part")}`];
    const picture = png
      ? html("img", { class: "picture", src: `data:image/png;base64,${png}`, alt })
      : html("div", { class: "picture" }, "no body");
    const button = html("button", { class: "watch", "aria-label": `Watch ${name}` }, "▶ Watch");
    if (clip) button.addEventListener("click", () => watch(clip, name));
    return html(
      "li",
      { class: "card", title: folder },
      html("div", { class: "portrait" }, picture, clip && button),
      html("h3", {}, `Seed ${seed}`, html("small", {}, `${rank} of ${runs}`)),
      html("p", { class: "score" }, column, html("b", {}, number(value))),
      html("p", {}, [headline, counted(parts, "part")].filter(Boolean).join(" · ")),
    );
  };
  const shelves = study.shelves.flatMap((shelf) => [
    html("h3", { class: "shelf" }, shelf.title),
    html("ol", { class: "cards" }, ...shelf.champions.map((one) => card(shelf, one))),
  ]);
  const explanation = "From each condition, runs at even ranks from its highest to its lowest.";
  const lead = html("p", { class: "lead" }, explanation);
  return section("champions", "Champions", lead, stage, ...shelves);
}

const sections = [figures(), comparison(), champions()];
const links = sections.map((element) => {
  return html("a", { href: `#${element.id}` }, element.querySelector("h2")?.textContent);
});
const findings = html("div", { class: "findings card" }, ...study.findings.map((text) => html("p", {}, text)));
const settings = settingsList(study.settings, "The settings that all conditions share");
fill(
  document.body,
  html(
    "header",
    {},
    html("div", {}, html("h1", {}, study.title), html("p", {}, study.summary)),
    html("nav", { "aria-label": "Sections" }, ...links),
  ),
  html("main", {}, ...notices(study.notices), findings, ...sections),
  html("footer", {}, settings, `Made by Sphyl ${study.version}`),
);
