// A race: recorded motions laid side by side, each turned so that its own travel runs down its lane.

import { fill, html } from "sphyl/dom.js";
import { add, compose, direction, dot, eyeAxes, scale, subtract, turned } from "sphyl/maths.js";
import { heading, sceneAt } from "sphyl/scene.js";
import { FINE, Screen } from "sphyl/screen.js";

/** @import { Viewpoint } from "sphyl/camera.js" */
/** @import { Motion, PlacedSolid } from "sphyl/motion.js" */
/** @typedef {{title: string, motion: Motion}} Racer */

/** The way from the pack to the camera. */
const BACK = direction(-0.85, 0.5);
/** The tangent of half the picture's height. */
const SPREAD = 0.2;
/** @type {Colour} */
const START_LINE_COLOUR = [250, 250, 250];

class Lane {
  #turn;
  #start;
  #origin;

  /**
   * @param {Racer} racer
   * @param {number} place
   * @param {number} y Of the lane's middle.
   */
  constructor({ title, motion }, place, y) {
    this.motion = motion;
    const [half, [startX, startY, startZ]] = [-heading(motion) / 2, motion.centre(0)];
    this.#turn = /** @type {Quat} */ ([Math.cos(half), 0, 0, Math.sin(half)]);
    this.#start = /** @type {Vec3} */ ([startX, startY, motion.clip.ground ? 0 : startZ]);
    this.#origin = /** @type {Vec3} */ ([0, y, 0]);
    this.tag = html("kbd", {}, String(place + 1));
    this.distance = html("span");
    this.row = html("li", {}, html("kbd", {}, String(place + 1)), html("b", {}, title), this.distance);
  }

  /** @param {Vec3} point */
  onTrack(point) {
    return add(this.#origin, turned(this.#turn, subtract(point, this.#start)));
  }

  /** @param {number} time */
  solids(time) {
    return this.motion.solids(time).map((solid) => ({
      ...solid,
      position: this.onTrack(solid.position),
      orientation: compose(this.#turn, solid.orientation),
    }));
  }
}

/**
 * The nearest view that holds a ball about each point.
 * @param {Vec3[]} points
 * @param {Vec3} centre
 * @param {number} radius
 * @param {number} aspect
 * @returns {Viewpoint}
 */
function viewOf(points, centre, radius, aspect) {
  const [right, up] = eyeAxes(BACK);
  const ranges = points.map((point) => {
    const [x, y, z] = [right, up, BACK].map((axis) => dot(axis, subtract(point, centre)));
    return z + Math.max((Math.abs(x) + radius) / aspect, Math.abs(y) + radius) / SPREAD;
  });
  const eye = add(centre, scale(BACK, Math.max(...ranges)));
  return { eye, back: BACK, spread: [SPREAD * aspect, SPREAD] };
}

export class Race {
  /** In seconds. */
  duration = 0;
  /** @type {Lane[]} */
  #lanes = [];
  /** The largest body's. */
  #reach = 1;
  #canvas = html("canvas", { role: "img", "aria-label": "The race" });
  #tags = html("div", { "aria-hidden": "true" });
  #clock = html("p", { class: "scale" });
  #standings = html("ol", { class: "standings", "aria-label": "Standings" });
  #screen;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#screen = new Screen(this.#canvas, redraw, { ...FINE, shadowPixels: 2048 });
    const stage = html("div", { class: "stage" }, this.#canvas, this.#tags, this.#clock);
    this.element = html("div", { class: "race" }, stage, this.#standings);
    new ResizeObserver(redraw).observe(this.#canvas);
  }

  /** @param {Racer[]} racers */
  show(racers) {
    this.#reach = Math.max(...racers.map(({ motion }) => motion.reach));
    this.duration = Math.max(...racers.map(({ motion }) => motion.duration));
    this.#lanes = racers.map((one, place) => new Lane(one, place, -1.7 * this.#reach * place));
    fill(this.#tags, ...this.#lanes.map((lane) => lane.tag));
  }

  /** @param {number} time */
  draw(time) {
    const lanes = this.#lanes;
    const places = lanes.map((lane) => lane.onTrack(lane.motion.focus(time)));
    const [low, high] = [Math.min, Math.max].map(
      (end) => /** @type {Vec3} */ ([0, 1, 2].map((axis) => end(...places.map((at) => at[axis])))),
    );
    const centre = scale(add(low, high), 0.5);
    const reach = Math.hypot(...subtract(high, centre)) + 1.2 * this.#reach;
    const usual = sceneAt(lanes[0].motion, 0, false);
    const width = 0.85 * this.#reach * lanes.length;
    /** @type {PlacedSolid} */
    const startLine = {
      position: [0, 0.85 * this.#reach - width, 0],
      orientation: [1, 0, 0, 0],
      core: [0.025 * this.#reach, width, 0.002 * this.#reach],
      radius: 0,
      colour: START_LINE_COLOUR,
    };
    const solids = [startLine, ...lanes.flatMap((lane) => lane.solids(time))];
    const scene = { ...usual, centre, reach, sun: direction(-0.6, 1), solids, dots: [], lamps: [] };
    this.#screen.draw(scene, (aspect) => {
      const view = viewOf(places, centre, 1.2 * this.#reach, aspect);
      lanes.forEach((lane, i) => pin(lane.tag, add(places[i], [-this.#reach, 0, 0]), view));
      return view;
    });
    this.#rank(time);
  }

  /** @param {number} time */
  #rank(time) {
    const progress = (/** @type {Lane} */ lane) => lane.onTrack(lane.motion.centre(time))[0];
    const ranked = this.#lanes.toSorted((a, b) => progress(b) - progress(a));
    for (const lane of ranked) fill(lane.distance, `${progress(lane).toFixed(2)} m`);
    fill(this.#standings, ...ranked.map((lane) => lane.row));
    fill(this.#clock, `${time.toFixed(1)} s`, time >= this.duration && " · finished");
  }
}

/**
 * Puts an element over a point of the scene.
 * @param {HTMLElement} element
 * @param {Vec3} point
 * @param {Viewpoint} viewpoint
 */
function pin(element, point, { eye, back, spread }) {
  const [x, y, z] = eyeAxes(back).map((axis) => dot(axis, subtract(point, eye)));
  element.style.left = `${50 - (50 * x) / z / spread[0]}%`;
  element.style.top = `${50 + (50 * y) / z / spread[1]}%`;
}
