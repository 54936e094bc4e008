// What a session of breeding has left behind: its history, and the files that were saved.

import { button } from "sphyl/dialogs.js";
import { fill, html, number } from "sphyl/dom.js";
import { ask } from "sphyl/server.js";

/** @type {Record<string, string | undefined>} */
const MOVES = { swim: "To water", walk: "To land" };

/** @param {BroodEvent} event */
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

export class Trail {
  #show;
  /** @type {HTMLButtonElement[]} One for each brood. */
  #stops = [];
  #strip = html("ol", { class: "strip" });
  #files = html("ul", { class: "files card" });
  #saved = html("section", { hidden: "" }, html("h2", {}, "Saved"), this.#files);
  /** Pictures are asked for one at a time, and only once they are in sight. */
  #queue = Promise.resolve();
  #watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      this.#watcher.unobserve(target);
      this.#queue = this.#queue.then(() => this.#portray(target));
    }
  });

  /** @param {(brood: number) => void} show */
  constructor(show) {
    this.#show = show;
    const history = html("section", { "aria-label": "History" }, this.#strip);
    this.element = html("div", {}, history, this.#saved);
    this.#strip.addEventListener("keydown", (event) => {
      const stride = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const here = this.#stops.findIndex((stop) => stop === event.target);
      if (stride) this.#stops[here + stride]?.focus();
    });
  }

  /** @param {Element} stop */
  async #portray(stop) {
    const { value } = await ask(`/brood/${this.#stops.findIndex((it) => it === stop)}/portrait`);
    if (value) stop.querySelector(".thumb")?.append(html("img", { src: value, alt: "" }));
  }

  /** @param {Session} session */
  update({ history, shown, saved, folder }) {
    for (let brood = this.#stops.length; brood < history.length; brood++) {
      const stop = button("", () => this.#show(brood), { title: caption(history[brood]) });
      fill(stop, html("span", { class: "thumb" }), html("small", {}, stop.title));
      this.#stops.push(stop);
      this.#strip.append(html("li", {}, stop));
      this.#watcher.observe(stop);
    }
    const line = new Set();
    for (let at = /** @type {number?} */ (shown); at !== null; at = history[at].before) line.add(at);
    this.#stops.forEach((stop, brood) => {
      stop.classList.toggle("dormant", !line.has(brood));
      stop.setAttribute("aria-current", String(brood === shown));
      stop.tabIndex = brood === shown ? 0 : -1;
    });
    this.#strip.scrollLeft = this.#stops[shown].offsetLeft - this.#strip.clientWidth / 2;

    const rows = saved.toReversed().map(({ brood, place, file, fitness }) => {
      const detail = `candidate ${place + 1} of generation ${history[brood].generation}`;
      return html(
        "li",
        {},
        html("p", {}, html("b", {}, file), html("small", {}, `${detail} · fitness ${number(fitness)}`)),
        html("code", {}, `sphyl view ${quoted(`${folder}/${file}`)}`),
        button("Go there", () => this.#show(brood)),
      );
    });
    if (rows.length !== this.#files.childElementCount) fill(this.#files, ...rows);
    this.#saved.hidden = rows.length === 0;
  }
}
