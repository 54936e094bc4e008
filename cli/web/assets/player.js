// The 3D player: a canvas, a clock and their controls.

import { Camera, pin } from "sphyl/camera.js";
import { fill, html, number, svg } from "sphyl/dom.js";
import { add, clamp } from "sphyl/maths.js";
import { sceneAt, squareSize } from "sphyl/scene.js";
import { NO_WEBGL, Screen } from "sphyl/screen.js";

/** @import { Motion } from "sphyl/motion.js" */

const SPEEDS = [0.1, 0.25, 0.5, 1, 2];
const PLAY = "M5 3v14l12-7z";
const PAUSE = "M4 3h4v14H4zM12 3h4v14h-4z";
const KEYS = "Space pauses, arrows orbit, + and − zoom, comma and full stop step, F shows forces.";

/** Sends the event "time" whenever it has moved to another moment. */
export class Player extends EventTarget {
  /** Seconds into the motion. */
  time = 0;
  /** @type {Motion?} */
  #motion = null;
  #camera = new Camera();
  #playing = false;
  #onScreen = true;
  #frameRequested = false;
  /** @type {number?} When the last frame was drawn, if the clock has run since. */
  #lastFrame = null;

  #canvas = html("canvas", { tabindex: 0, role: "img" });
  #screen = new Screen(this.#canvas, () => this.#redraw());
  #caption = html("p", { class: "caption" });
  #tag = html("p", { class: "tag" });
  #scale = html("p", { class: "scale" });
  #playButton = html("button", { class: "play" });
  #scrubber = html("input", { type: "range", min: 0, value: 0, "aria-label": "Time" });
  #clock = html("span", { class: "clock" });
  #speed = html("select", { "aria-label": "Speed" });
  #forces = html("input", { type: "checkbox" });

  /** @param {string} noun What it shows. */
  constructor(noun = "creature") {
    super();
    this.#canvas.setAttribute("aria-label", `The ${noun}. ${KEYS}`);
    const resetButton = html("button", {}, "Reset view");
    this.#speed.append(...SPEEDS.map((speed) => html("option", { value: speed }, `${speed}×`)));
    this.#speed.value = "1";
    const help = html("p", { class: "help" }, `Drag to orbit. ${KEYS}`);
    const stage = html("div", { class: "stage" }, this.#canvas, this.#tag, this.#caption, this.#scale, help);
    const controls = html(
      "div",
      { class: "controls" },
      html("div", { class: "timeline" }, this.#playButton, this.#scrubber, this.#clock),
      html("div", {}, this.#speed, html("label", {}, this.#forces, "Contact forces"), resetButton),
    );
    this.element = html("div", { class: "player card" }, stage, controls);

    this.#playButton.addEventListener("click", () => this.play(!this.#playing));
    this.#scrubber.addEventListener("input", () => this.pauseAt(this.#scrubber.valueAsNumber));
    this.#forces.addEventListener("change", () => this.#redraw());
    resetButton.addEventListener("click", () => this.#onKey("0"));
    this.#canvas.addEventListener("keydown", (event) => {
      const plain = !event.ctrlKey && !event.metaKey && !event.altKey;
      if (plain && this.#onKey(event.key.toLowerCase())) event.preventDefault();
    });
    this.#camera.listen(this.#canvas, () => this.#redraw());
    new ResizeObserver(() => this.#redraw()).observe(this.#canvas);
    new IntersectionObserver((entries) => {
      this.#onScreen = entries[entries.length - 1].isIntersecting;
      this.#redraw();
    }).observe(this.#canvas);

    if (!this.#screen.works) fill(stage, html("p", { class: "unsupported" }, NO_WEBGL));
    this.play(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  }

  /**
   * Shows another motion from its start. The camera and the controls stay as they are.
   * @param {Motion} motion
   * @param {string} caption
   * @param {string} role Marks the creature in a bout.
   */
  show(motion, caption, role = "champion") {
    const { rate, ground, unstable, links, own_links, trial_duration } = motion.clip;
    const hasRival = links > own_links + 1;
    const isCut = !unstable && motion.duration < trial_duration - 0.1;
    this.#motion = motion;
    this.time = 0;
    this.#scrubber.step = String(1 / rate);
    this.#scrubber.max = String(motion.duration + 0.1 / rate);
    const phrases = [
      caption,
      hasRival && "in colour, against a dark rival",
      unstable && "its simulation blew up",
      isCut && `the first ${number(motion.duration)} s of ${number(trial_duration)}`,
    ];
    fill(this.#caption, phrases.filter(Boolean).join(" · "));
    fill(this.#tag, hasRival && role);
    fill(this.#scale, ground && `squares of ${number(squareSize(motion))} m`);
    this.#redraw();
  }

  /** @param {boolean} playing */
  play(playing) {
    this.#playing = playing;
    const icon = svg("path", { d: playing ? PAUSE : PLAY });
    fill(this.#playButton, svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, icon));
    this.#playButton.setAttribute("aria-label", playing ? "Pause" : "Play");
    this.#lastFrame = null;
    this.#redraw();
  }

  /** @param {number} time */
  pauseAt(time) {
    this.time = clamp(time, 0, this.#motion?.duration ?? 0);
    this.play(false);
  }

  /**
   * Does what a key stands for, and says whether it stands for anything.
   * @param {string} key
   */
  #onKey(key) {
    const frame = 1 / (this.#motion?.clip.rate ?? 1);
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      " ": () => this.play(!this.#playing),
      ",": () => this.pauseAt(this.time - frame),
      ".": () => this.pauseAt(this.time + frame),
      f: () => this.#forces.click(),
    };
    actions[key]?.();
    this.#redraw();
    return key in actions || this.#camera.obey(key);
  }

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame((now) => {
      this.#frameRequested = false;
      if (this.#motion) this.#drawFrame(this.#motion, now);
    });
  }

  /**
   * @param {Motion} motion
   * @param {number} now In milliseconds.
   */
  #drawFrame(motion, now) {
    const running = this.#playing && this.#onScreen && motion.duration > 0;
    if (running) {
      const elapsed = Math.min((now - (this.#lastFrame ?? now)) / 1000, 0.25);
      this.time = (this.time + elapsed * Number(this.#speed.value)) % motion.duration;
      this.#redraw();
    }
    this.#lastFrame = running ? now : null;
    this.#scrubber.valueAsNumber = this.time;
    this.#clock.textContent = `${this.time.toFixed(2)} s`;
    this.dispatchEvent(new Event("time"));

    const scene = sceneAt(motion, this.time, this.#forces.checked);
    this.#screen.draw(scene, (aspect) => {
      const viewpoint = this.#camera.viewpoint(motion, this.time, aspect);
      pin(this.#tag, add(motion.focus(this.time), [0, 0, 0.4 * motion.reach]), viewpoint);
      return viewpoint;
    });
  }
}
