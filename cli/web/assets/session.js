// The history of a breeding session, and the files that were saved.

import { button } from "sphyl/dialogs.js";
import { fill, html, number } from "sphyl/dom.js";
import { ask } from "sphyl/server.js";

/** @type {Record<string, string | undefined>} */
const MOVES = { swim: "To water", walk: "To land" };

/** @param {HistoryEntry} event */
function caption({ step, generation }) {
  if (step.start) return step.start.label;
  if (step.pick) return `${step.pick.length > 1 ? "Mating" : "Generation"} ${generation}`;
  return step.move ? (MOVES[step.move] ?? step.move) : "Edit";
}

/**
 * A path as a shell needs it.
 * @param {string} path
 */
function quoted(path) {
  return /^[\p{L}\p{N}_./-]+$/u.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
}

export class SessionHistory {
  #show;
  /** @type {HTMLButtonElement[]} One for each set. */
  #buttons = [];
  #strip = html("ol", { class: "strip" });
  #files = html("ul", { class: "files card" });
  #listed = "";
  #saved = html("section", { hidden: "" }, html("h2", {}, "Saved"), this.#files);
  /** Pictures are asked for one at a time, and only once they are in sight. */
  #queue = Promise.resolve();
  #watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      this.#watcher.unobserve(target);
      this.#queue = this.#queue.then(() => this.#loadThumbnail(target));
    }
  });

  /** @param {(brood: number) => void} show */
  constructor(show) {
    this.#show = show;
    const history = html("section", { "aria-label": "History" }, this.#strip);
    this.element = html("div", {}, history, this.#saved);
    this.#strip.addEventListener("keydown", (event) => {
      const stride = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const here = this.#buttons.findIndex((entry) => entry === event.target);
      if (stride) this.#buttons[here + stride]?.focus();
    });
  }

  /** @param {Element} entry */
  async #loadThumbnail(entry) {
    const { value } = await ask(`/brood/${this.#buttons.findIndex((it) => it === entry)}/portrait`);
    if (value) entry.querySelector(".thumb")?.append(html("img", { src: value, alt: "" }));
  }

  /** @param {Session} session */
  update({ history, shown, saved, folder }) {
    for (let set = this.#buttons.length; set < history.length; set++) {
      const entry = button("", () => this.#show(set), { title: caption(history[set]) });
      fill(entry, html("span", { class: "thumb" }), html("small", {}, entry.title));
      this.#buttons.push(entry);
      this.#strip.append(html("li", {}, entry));
      this.#watcher.observe(entry);
    }
    const line = new Set();
    for (let at = /** @type {number?} */ (shown); at !== null; at = history[at].before) line.add(at);
    this.#buttons.forEach((entry, set) => {
      entry.classList.toggle("dimmed", !line.has(set));
      entry.setAttribute("aria-current", String(set === shown));
      entry.tabIndex = set === shown ? 0 : -1;
    });
    this.#strip.scrollLeft = this.#buttons[shown].offsetLeft - this.#strip.clientWidth / 2;

    const rows = saved.toReversed().map(({ brood: set, place, file, fitness, exists }) => {
      const detail = `candidate ${place + 1} of generation ${history[set].generation}`;
      return html(
        "li",
        {},
        html("p", {}, html("b", {}, file), html("small", {}, `${detail} · fitness ${number(fitness)}`)),
        exists ? html("code", {}, `sphyl view ${quoted(`${folder}/${file}`)}`) : "moved or deleted",
        button("Go there", () => this.#show(set)),
      );
    });
    // Rows that have not changed keep the focus, and any selection.
    if (JSON.stringify(saved) !== this.#listed) fill(this.#files, ...rows);
    this.#listed = JSON.stringify(saved);
    this.#saved.hidden = rows.length === 0;
  }
}
