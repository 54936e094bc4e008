// The page of `sphyl view` for a pond: the player, the swimmer that is followed, and the curves.
import { counted, fill, html, number, pageData } from "sphyl/dom.js";
import { PondCharts } from "sphyl/pond-charts.js";
import { PondPlayer } from "sphyl/pond-player.js";
import { fact, notices, runSummary, section } from "sphyl/sections.js";
import { ask } from "sphyl/server.js";
import { Toast } from "sphyl/toast.js";

const POLL_MILLISECONDS = 1000;
const SERVER_GONE = "sphyl view has stopped. This page carries on when it is back.";
/** The most relatives of each sort that are listed. */
const MOST_LISTED = 12;
/** One that is younger than this many seconds has had too few goals for its speed to mean much. */
const SEASONED = 15;

/** @type {{title: string}} */
const { title } = pageData();
const problem = new Toast("alert");
const summary = html("p");
const messages = html("div", { role: "status" });
const charts = new PondCharts();
const keepUp = html("input", { type: "checkbox", checked: "" });
const keepUpLabel = html("label", { hidden: "" }, keepUp, "Keep up with the run");
const fastest = html("button", {}, "Follow the fastest");
const whole = html("button", { hidden: "" }, "Whole pond");
const player = new PondPlayer((turn) => request(`/turn/${turn}`), fastest, whole, keepUpLabel);
const heading = html("h3");
const numbers = html("dl", { class: "facts" });
const family = html("div", { class: "family" });
const save = html("a", { hidden: "" }, "Save as a creature");

/** @type {number?} */
let followed = null;
/** The relatives on show. They are laid out again only when they change, so that a click can land. */
let listed = "";
let hasFailed = false;
/** @type {number?} The turn of the last checkpoint that the page has come to. */
let checkpoint = null;

/** @param {string} path */
async function request(path) {
  const { value, error, gone } = await ask(path);
  if (hasFailed !== (value === undefined)) problem.show(gone ? SERVER_GONE : error);
  hasFailed = value === undefined;
  return value;
}

/**
 * Its parents, living or dead, and its living brothers, sisters and children.
 * @param {PondSwimmer} swimmer
 * @param {PondSwimmer[]} all
 * @returns {[role: string, title: string, ids: number[]][]}
 */
function relatives({ id, parents }, all) {
  /** @type {(isParent: (id: number) => boolean) => number[]} */
  const childrenOf = (isParent) => all.filter((it) => it.id !== id && it.parents?.some(isParent)).map((it) => it.id);
  return [
    ["parent", "Parents", parents ?? []],
    ["child", "Living children", childrenOf((parent) => parent === id)],
    ["sibling", "Living siblings", childrenOf((parent) => parents?.includes(parent) ?? false)],
  ];
}

/**
 * @param {PondSwimmer} swimmer
 * @param {PondSwimmer[]} all
 */
function showFamily(swimmer, all) {
  const [living, groups] = [new Set(all.map(({ id }) => id)), relatives(swimmer, all)];
  const state = JSON.stringify([swimmer.id, groups, swimmer.parents?.map((id) => living.has(id))]);
  if (state === listed) return;
  listed = state;
  /** @param {number} id */
  const link = (id) => {
    if (!living.has(id)) return html("small", {}, `${id}, dead`);
    const button = html("button", { "aria-label": `Follow swimmer ${id}` }, String(id));
    button.addEventListener("click", () => follow(id));
    return button;
  };
  const rows = groups.map(([, name, ids]) => {
    const more = ids.length > MOST_LISTED && html("small", {}, `and ${ids.length - MOST_LISTED} more`);
    const none = ids.length === 0 && html("small", {}, name === "Parents" ? "none: it is a founder" : "none");
    return html("div", {}, html("h4", {}, name), ...ids.slice(0, MOST_LISTED).map(link), more, none);
  });
  fill(family, ...rows);
  /** @type {[number, string][]} */
  const labels = groups.flatMap(([role, , ids]) => ids.map((id) => /** @type {[number, string]} */ ([id, role])));
  player.follow(swimmer.id, new Map([[swimmer.id, String(swimmer.id)], ...labels]));
}

/** @param {string} text */
function showNobody(text) {
  [followed, listed] = [null, ""];
  fill(numbers);
  fill(family, html("p", {}, text));
  player.follow(null, new Map());
  save.hidden = whole.hidden = true;
}

function showFollowed() {
  const all = player.turn?.swimmers ?? [];
  const swimmer = all.find(({ id }) => id === followed);
  if (followed === null) return;
  if (!swimmer) return showNobody("It has died.");
  const { id, kind, generation, age, energy, meals, children, speed, goal, mate } = swimmer;
  const seeks = mate !== null ? `is after swimmer ${mate}` : goal ? "seeks food" : "sees no food";
  fill(heading, `Swimmer ${id}`, html("small", {}, ` ${kind ?? "newborn"}`));
  fill(
    numbers,
    fact("Energy", `${number(energy / 1000)} kJ`, seeks),
    fact("Age", `${number(Math.floor(age))} s`, `generation ${number(generation)}`),
    fact("Speed", `${speed.toFixed(2)} m/s`, "toward its goals"),
    fact("Children", number(children), `after ${counted(meals, "meal")}`),
  );
  showFamily(swimmer, all);
  Object.assign(save, { href: `/swimmer/${id}`, download: `swimmer-${id}.json`, hidden: false });
  whole.hidden = false;
}

/** @param {number?} id */
function follow(id) {
  followed = id;
  if (id !== null) return showFollowed();
  fill(heading, "The whole pond");
  showNobody("Click a swimmer to follow it and see its family. The pale dots are food.");
}

/** A pond runs many times faster than it is shown, so keeping up means jumping ahead. */
async function watchRun() {
  /** @type {Overview | undefined} */
  const overview = await request("/run");
  if (overview) {
    fill(summary, runSummary(overview));
    if (overview.notices.join("") !== messages.textContent) fill(messages, ...notices(overview.notices));
    charts.show(overview.history);
    keepUpLabel.hidden &&= !overview.running;
    const mayJump = () => keepUp.checked && followed === null && player.isPlaying;
    const newest = mayJump() ? await request("/newest") : undefined;
    // A click may have come meanwhile.
    if (newest !== undefined && newest !== checkpoint && mayJump()) {
      if (checkpoint !== null || newest > (player.turn?.number ?? -1)) player.jumpTo(newest);
      checkpoint = newest;
    }
  }
  setTimeout(watchRun, POLL_MILLISECONDS);
}

player.addEventListener("turn", showFollowed);
player.addEventListener("pick", (event) => follow(/** @type {CustomEvent} */ (event).detail));
whole.addEventListener("click", () => follow(null));
fastest.addEventListener("click", () => {
  const all = player.turn?.swimmers ?? [];
  const seasoned = all.filter(({ age }) => age >= SEASONED);
  follow((seasoned.length > 0 ? seasoned : all).toSorted((a, b) => b.speed - a.speed)[0]?.id ?? null);
});

const panel = html("div", { class: "swimmer card" }, heading, numbers, family, save);
fill(
  document.body,
  html("header", {}, html("div", {}, html("h1", {}, title), summary)),
  html(
    "main",
    {},
    messages,
    section("champion", "Pond", html("div", { class: "hero" }, player.element, panel)),
    section("evolution", "History", charts.element),
  ),
  html("div", { class: "toasts" }, problem.element),
);
follow(null);
void watchRun();
