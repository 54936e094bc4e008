// The page of `sphyl breed`. The server holds the session; this shows it, and sends what is done.

import { cardTitle } from "sphyl/candidate.js";
import { askName, button, editGenes } from "sphyl/dialogs.js";
import { counted, fill, html, pageData } from "sphyl/dom.js";
import { SwarmStream } from "sphyl/swarms.js";
import { Gallery } from "sphyl/gallery.js";
import { ask } from "sphyl/server.js";
import { SessionHistory } from "sphyl/session.js";

const RETRY_MILLISECONDS = 1000;
const SERVER_GONE =
  "sphyl breed has stopped, and nothing is lost. Run the same command, and this page carries on.";
const KEYS = "Keys: 1 to 6 pick, Shift with one mates, U undoes, Y redoes, P pauses.";

/** @type {{kind: string, starts: {label: string}[], mutations: [number, number]}} */
const { kind, starts, mutations } = pageData();
const ofSwarms = kind === "swarms";

/** @type {Session?} */
let session = null;
/** @type {number?} The brood that is on the screen. */
let shown = null;
/** @type {number?} The place of the candidate that waits for a mate. */
let firstMate = null;
let busy = false;
let serverGone = false;

const gallery = new Gallery(ofSwarms, { pick, mate, genes, save });
const sessionHistory = new SessionHistory((brood) => void perform({ do: "show", brood }));
const heading = html("small");
const status = html("p", { role: "status" });
const problemNotice = html("p", { class: "notice", role: "alert", hidden: "" });
const undoButton = button("Undo", () => goTo(earlier()), { "aria-keyshortcuts": "U" });
const redoButton = button("Redo", () => goTo(later()), { "aria-keyshortcuts": "Y" });
const pauseButton = button("", () => play(!gallery.playing), { "aria-keyshortcuts": "P" });
const raceButton = button("Race", () => gallery.race());
const worlds = Object.entries({ swim: "Water", walk: "Land" }).map(([task, label]) => ({
  task,
  element: button(label, () => {
    if (!isAllIn(task)) void perform({ do: "move", brood: shown, task });
  }),
}));
const [min, max] = mutations;
const slider = html("input", { type: "range", min, max, "aria-label": "Mutation rate" });
const rate = html("output");
const menu = html("select", { "aria-label": "Start from" });

/** @param {string} task */
function isAllIn(task) {
  return gallery.cards.every((card) => card.task === task);
}

/** The brood that undo returns to. */
function earlier() {
  return session?.history[session.shown].before ?? -1;
}

/** The brood that was last made from this one. */
function later() {
  return session?.history.findLastIndex(({ before }) => before === shown) ?? -1;
}

/** @param {number} brood */
function goTo(brood) {
  if (brood >= 0) void perform({ do: "show", brood });
}

/** @param {boolean} playing */
function play(playing) {
  gallery.playing = playing;
  gallery.redraw();
  fill(pauseButton, playing ? "Pause" : "Play");
}

function showRate() {
  fill(rate, slider.value);
  slider.setAttribute("aria-valuetext", counted(slider.valueAsNumber, "mutation"));
}

/** @param {string} [problem] */
function report(problem) {
  problemNotice.hidden = !problem;
  fill(problemNotice, problem);
}

/** @param {number?} place */
function chooseFirstMate(place) {
  firstMate = place;
  gallery.candidates.forEach((candidate, own) => candidate.markForMating(own === place));
  const usual = "Click your favourite to breed the next six from it.";
  fill(status, place === null ? usual : `Now click a mate for ${place + 1}. Esc cancels.`);
}

/**
 * Fetches what a session has on show, and shows it.
 * @param {Session} latest
 */
async function showSession(latest) {
  if (latest.shown !== shown) {
    const swarms = ofSwarms ? new SwarmStream(latest.shown) : null;
    const [answer] = await Promise.all([ask(`/brood/${latest.shown}`), swarms?.fetchMore()]);
    if (answer.gone) return answer;
    if (answer.value) gallery.show(answer.value, swarms);
    else return answer;
    slider.value = String(latest.history[latest.shown].mutations);
  }
  [session, shown] = [latest, latest.shown];
  gallery.element.dataset.brood = String(shown);
  fill(heading, `generation ${latest.history[shown].generation}`);
  [undoButton.disabled, redoButton.disabled] = [earlier() < 0, later() < 0];
  raceButton.disabled = !gallery.canRace;
  raceButton.title = gallery.canRace ? "" : "A race needs all six in water, or all on level ground";
  for (const { task, element } of worlds) element.setAttribute("aria-pressed", String(isAllIn(task)));
  showRate();
  chooseFirstMate(null);
  sessionHistory.update(latest);
  return {};
}

/**
 * Sends an action, or with none only asks for the session, and shows the result.
 * @param {object} [action]
 * @returns {Promise<string | undefined>} What went wrong.
 */
async function send(action) {
  if (busy) return "The last action is not finished yet.";
  busy = true;
  gallery.hold(true);
  /** @type {{value?: Session, error?: string, gone?: true}} */
  let answer = await ask("/session", action);
  if (answer.value) answer = await showSession(answer.value);
  busy = false;
  gallery.hold(false);
  if (serverGone !== (answer.gone ?? false)) report(answer.gone && SERVER_GONE);
  serverGone = answer.gone ?? false;
  return answer.gone ? SERVER_GONE : answer.error;
}

/**
 * The same, with any problem shown at the top of the page.
 * @param {object} [action]
 */
async function perform(action) {
  if (!busy) report(await send(action));
}

/** @param {number} place */
function pick(place) {
  if (firstMate === place) return chooseFirstMate(null);
  const places = firstMate === null ? [place] : [firstMate, place];
  void perform({ do: "pick", brood: shown, places, mutations: slider.valueAsNumber });
}

/** @param {number} place */
function mate(place) {
  if (firstMate === null) chooseFirstMate(place);
  else pick(place);
}

/** @param {number} place */
function titleOf(place) {
  return `${place + 1} (${cardTitle(gallery.cards[place])})`;
}

/** @param {number} place */
function genes(place) {
  const [brood, old] = [shown, gallery.cards[place]?.genes];
  if (brood === null) return;
  editGenes(titleOf(place), old, async (text) =>
    text === old ? undefined : send({ do: "edit", brood, place, text }),
  );
}

/** @param {number} place */
function save(place) {
  const brood = shown;
  if (brood === null) return;
  const usual = `${kind.slice(0, -1)} ${(session?.saved.length ?? 0) + 1}`;
  askName(titleOf(place), gallery.cards[place].name ?? usual, async (name) => {
    const problem = await send({ do: "save", brood, place, name });
    if (!problem) fill(status, `Saved as ${session?.folder}/${session?.saved.at(-1)?.file}`);
    return problem;
  });
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (document.querySelector("dialog") || event.target === menu || event.altKey) return;
  const key = event.key.toLowerCase();
  // By position, since Shift and some layouts put other characters there.
  const digit = /^(?:Digit|Numpad)([1-6])$/.exec(event.code);
  if (event.ctrlKey || event.metaKey) {
    if (key !== "z") return;
    goTo(event.shiftKey ? later() : earlier());
  } else if (digit) {
    if (!event.repeat) (event.shiftKey ? mate : pick)(Number(digit[1]) - 1);
  } else if (key === "u") goTo(earlier());
  else if (key === "y") goTo(later());
  else if (key === "p") play(!gallery.playing);
  else if (key === "escape") chooseFirstMate(null);
  else return;
  event.preventDefault();
}

/** Looks for a server that has gone, until it is back. */
async function watch() {
  if ((serverGone || gallery.swarms?.stalled) && !busy) {
    // It may be back with another folder, in which the same number is another brood.
    const { value } = await ask("/session");
    const known = JSON.stringify([session?.folder, session?.history]);
    const same = value && JSON.stringify([value.folder, value.history.slice(0, session?.history.length)]);
    if (value && session && same !== known) location.reload();
    else await perform();
    if (!serverGone) await gallery.swarms?.fetchMore();
  }
  setTimeout(watch, RETRY_MILLISECONDS);
}

const prompt = html("option", { value: "", disabled: "", selected: "" }, "Start from…");
fill(menu, prompt, ...starts.map(({ label }, choice) => html("option", { value: choice }, label)));
menu.addEventListener("change", () => {
  void perform({ do: "start", choice: Number(menu.value) });
  menu.value = "";
  menu.blur();
});
slider.addEventListener("input", showRate);
document.addEventListener("keydown", onKey);

const group = (/** @type {Node[]} */ ...parts) => html("div", { class: "group" }, ...parts);
const tools = html(
  "div",
  { class: "tools" },
  group(undoButton, redoButton),
  html("label", {}, "Mutation", slider, rate),
  !ofSwarms && group(...worlds.map(({ element }) => element)),
  !ofSwarms && raceButton,
  pauseButton,
  menu,
);
document.body.classList.add("breeding", kind);
fill(
  document.body,
  html("header", {}, html("div", {}, html("h1", {}, `Breed ${kind} `, heading), status), tools),
  html("main", {}, problemNotice, gallery.element, sessionHistory.element),
  html("footer", {}, `Every pick is stored at once. Click a picture in the strip to go back to it. ${KEYS}`),
);
play(gallery.playing);
chooseFirstMate(null);
void perform().then(watch);
