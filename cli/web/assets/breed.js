// The page of `sphyl breed`. The server holds the session; this shows it, and sends what is done.

import { numberedTitle } from "sphyl/candidate.js";
import { askName, button, editGenes } from "sphyl/dialogs.js";
import { counted, fill, html, pageData } from "sphyl/dom.js";
import { Gallery } from "sphyl/gallery.js";
import { whyNoRace } from "sphyl/race.js";
import { ignoreRepeats } from "sphyl/repeats.js";
import { ask, reloadedForAction, setRevision } from "sphyl/server.js";
import { SessionHistory } from "sphyl/session.js";
import { startMenu } from "sphyl/starts.js";
import { SwarmStream } from "sphyl/swarms.js";
import { Toast } from "sphyl/toast.js";

const RETRY_MILLISECONDS = 1000;
const SERVER_GONE =
  "sphyl breed has stopped, and nothing is lost. Run the same command, and this page carries on.";
const HINT = "Click your favourite to breed the next six from it.";
const STRIP = "Click a picture in the strip to go back to it.";
const KEYS = "Keys: 1 to 6 pick, Shift with one mates, U undoes, Y redoes, P pauses.";

/** @type {{kind: string, folder: string, starts: {label: string}[], mutations: [number, number]}} */
const { kind, folder, starts, mutations } = pageData();
const ofSwarms = kind === "swarms";

/** @type {Session?} */
let session = null;
/** @type {number?} The set that is on the screen. */
let shown = null;
/** @type {number?} The place of the candidate that waits for a mate. */
let firstMate = null;
let busy = false;
let serverGone = false;

const gallery = new Gallery(ofSwarms, { pick, mate, genes, save });
const sessionHistory = new SessionHistory((set) => void perform({ do: "show", brood: set }));
const heading = html("small");
const status = new Toast("status");
const problem = new Toast("alert");
const undoButton = button("Undo", () => goTo(earlier()), { "aria-keyshortcuts": "U", "data-repeats": "" });
const redoButton = button("Redo", () => goTo(later()), { "aria-keyshortcuts": "Y", "data-repeats": "" });
const pauseButton = button("", () => play(!gallery.playing), { "aria-keyshortcuts": "P", "data-repeats": "" });
const raceButton = button("Race", race);
const worlds = Object.entries({ swim: "Water", walk: "Land" }).map(([task, label]) => ({
  task,
  element: button(label, () => {
    if (!isAllIn(task)) void perform({ do: "move", brood: shown, task });
  }),
}));
const [min, max] = mutations;
const slider = html("input", { type: "range", min, max, "aria-label": "Mutation rate" });
const rate = html("output");
const menu = startMenu(
  starts,
  (choice) => void perform({ do: "start", choice, brood: shown, mutations: slider.valueAsNumber }),
  (hint) => status.show(hint),
);

/** @param {string} task */
function isAllIn(task) {
  return gallery.cards.every((card) => card.task === task);
}

/** The set that undo returns to. */
function earlier() {
  return session?.history[session.shown].before ?? -1;
}

/** The set that was last undone from this one. */
function later() {
  return session?.redo ?? -1;
}

/** @param {number} set */
function goTo(set) {
  if (set >= 0) void perform({ do: "show", brood: set });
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

/**
 * The slider's value at the last action that used it.
 * @param {Session} session
 */
function lastMutations({ history }) {
  return (history.findLast(({ step }) => step.pick ?? step.start) ?? history[0]).mutations;
}

function race() {
  const reason = whyNoRace(gallery.cards);
  problem.show(reason);
  if (!reason) gallery.race();
}

/** @param {number?} place */
function chooseFirstMate(place) {
  firstMate = place;
  gallery.candidates.forEach((candidate, own) => candidate.markForMating(own === place));
  status.show(place === null ? "" : `Now pick a mate for ${place + 1}. Its own picture, or Esc, cancels.`);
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
  }
  // From then on the slider is the user's.
  if (!session) slider.value = String(lastMutations(latest));
  setRevision(latest.revision);
  [session, shown] = [latest, latest.shown];
  gallery.element.dataset.brood = String(shown);
  fill(heading, `generation ${latest.history[shown].generation}`);
  [undoButton.disabled, redoButton.disabled] = [earlier() < 0, later() < 0];
  // It stays clickable, so that a tap can ask why.
  raceButton.title = whyNoRace(gallery.cards);
  raceButton.classList.toggle("unavailable", raceButton.title !== "");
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
  if (serverGone !== (answer.gone ?? false)) problem.show(answer.gone && SERVER_GONE);
  serverGone = answer.gone ?? false;
  return answer.gone ? SERVER_GONE : answer.error;
}

/**
 * The same, with any problem shown.
 * @param {object} [action]
 */
async function perform(action) {
  if (!busy) problem.show(await send(action));
}

/** @param {number} place */
function pick(place) {
  if (firstMate === place) return chooseFirstMate(null);
  const places = firstMate === null ? [place] : [firstMate, place];
  void perform({ do: "pick", brood: shown, places, mutations: slider.valueAsNumber });
}

/** @param {number} place */
function mate(place) {
  if (busy) return;
  if (firstMate === null) chooseFirstMate(place);
  else pick(place);
}

/** @param {number} place */
function titleOf(place) {
  return numberedTitle(gallery.cards[place], place);
}

/** @param {number} place */
function genes(place) {
  const [set, old] = [shown, gallery.cards[place]?.genes];
  if (set === null) return;
  editGenes(titleOf(place), old, async (text) =>
    text === old ? undefined : send({ do: "edit", brood: set, place, text }),
  );
}

/** @param {number} place */
function save(place) {
  const set = shown;
  if (set === null) return;
  const usual = `${kind.slice(0, -1)} ${(session?.saved.length ?? 0) + 1}`;
  askName(titleOf(place), gallery.cards[place].name ?? usual, async (name) => {
    const error = await send({ do: "save", brood: set, place, name });
    if (!error) status.show(`Saved as ${session?.folder}/${session?.saved.at(-1)?.file}`);
    return error;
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
    await perform();
    if (!serverGone) await gallery.swarms?.fetchMore();
  }
  setTimeout(watch, RETRY_MILLISECONDS);
}

slider.addEventListener("input", showRate);
document.addEventListener("keydown", onKey);
ignoreRepeats();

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
  html("header", {}, html("div", {}, html("h1", {}, `Breed ${kind} `, heading), html("p", {}, HINT)), tools),
  html("main", {}, gallery.element, sessionHistory.element),
  html("footer", {}, `Every pick is stored at once, in ${folder}. ${STRIP} ${KEYS}`),
  html("div", { class: "toasts" }, status.element, problem.element),
);
play(gallery.playing);
chooseFirstMate(null);
void perform().then(() => {
  if (reloadedForAction()) {
    problem.show(`That was not done: this address now serves another session, in ${folder}, shown here.`);
  }
  void watch();
});
