// The best of each kind, moving side by side on one clock.

import { Camera } from "sphyl/camera.js";
import { counted, fill, html, number } from "sphyl/dom.js";
import { Motion } from "sphyl/motion.js";
import { sceneAt } from "sphyl/scene.js";
import { detailAmongMany, NO_WEBGL, Screen } from "sphyl/screen.js";

/** One kind's moving picture, which is a button. */
class Exhibit {
  /** @type {Motion?} */
  #motion = null;
  #camera = new Camera();
  #canvas = html("canvas");
  #screen;
  #note = html("small");

  /**
   * @param {string} kind
   * @param {() => void} watch
   * @param {() => void} redraw
   */
  constructor(kind, watch, redraw) {
    this.#screen = new Screen(this.#canvas, redraw, detailAmongMany());
    const picture = this.#screen.works ? this.#canvas : html("span", {}, NO_WEBGL);
    const button = html("button", { "aria-label": `Watch the ${kind}` }, picture);
    button.addEventListener("click", watch);
    this.element = html("li", { class: "card" }, button, html("p", {}, html("b", {}, kind), this.#note));
    new ResizeObserver(redraw).observe(this.#canvas);
  }

  /** @param {Replay} replay */
  show({ clip, figures, parts }) {
    this.#motion = new Motion(clip);
    const headline = figures.slice(0, 1).map(({ value, unit }) => `${number(value)} ${unit}`);
    fill(this.#note, [...headline, counted(parts, "part")].join(" · "));
  }

  /** @param {number} time */
  draw(time) {
    const motion = this.#motion;
    if (!motion) return;
    const moment = time % (motion.duration || 1);
    this.#screen.draw(sceneAt(motion, moment, false), (aspect) => this.#camera.viewpoint(motion, moment, aspect));
  }
}

export class Kinds {
  /** @type {Map<string, Exhibit>} */
  #exhibits = new Map();
  #list = html("ul", { class: "kinds", "aria-label": "Kinds" });
  #pause = html("button");
  #watch;
  #time = 0;
  #playing = false;
  #onScreen = true;
  #frameRequested = false;
  /** @type {number?} When the last frame was drawn, if the clock has run since. */
  #lastFrame = null;

  /**
   * @param {(kind: string) => void} watch Puts a kind in the page's player.
   * @param {string} which Says how they were chosen.
   */
  constructor(watch, which = "The fittest of each kind.") {
    this.#watch = watch;
    const lead = html("p", { class: "lead" }, `${which} Click one to watch it closely.`, this.#pause);
    this.element = html("div", {}, lead, this.#list);
    this.#pause.addEventListener("click", () => this.#play(!this.#playing));
    new IntersectionObserver((entries) => {
      this.#onScreen = entries[entries.length - 1].isIntersecting;
      this.#redraw();
    }).observe(this.#list);
    this.#play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /**
   * Adds a kind, or replaces its creature.
   * @param {string} kind
   * @param {Replay} replay
   */
  show(kind, replay) {
    const known = this.#exhibits.get(kind);
    const exhibit = known ?? new Exhibit(kind, () => this.#watch(kind), () => this.#redraw());
    if (!known) this.#list.append(exhibit.element);
    this.#exhibits.set(kind, exhibit);
    exhibit.show(replay);
    this.#redraw();
  }

  /** @param {string[]} kinds All others are dropped. */
  keep(kinds) {
    for (const [kind, { element }] of this.#exhibits) {
      if (!kinds.includes(kind) && this.#exhibits.delete(kind)) element.remove();
    }
  }

  /** @param {boolean} playing */
  #play(playing) {
    this.#playing = playing;
    fill(this.#pause, playing ? "Pause all" : "Play all");
    this.#redraw();
  }

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame((now) => {
      this.#frameRequested = false;
      const running = this.#playing && this.#onScreen && this.#exhibits.size > 0;
      if (running) {
        this.#time += Math.min((now - (this.#lastFrame ?? now)) / 1000, 0.25);
        this.#redraw();
      }
      this.#lastFrame = running ? now : null;
      for (const exhibit of this.#exhibits.values()) exhibit.draw(this.#time);
      this.#list.dataset.clock = String(this.#time);
    });
  }
}
