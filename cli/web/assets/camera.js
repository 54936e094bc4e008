// A camera that follows the body, and that a person can swing round it.

import { add, clamp, direction, dot, eyeAxes, mix, scale, subtract } from "sphyl/maths.js";
import { heading } from "sphyl/scene.js";
import { groundRise, smoothLight } from "sphyl/surroundings.js";

/** @import { Motion } from "sphyl/motion.js" */
/**
 * @typedef {object} Viewpoint
 * @property {Vec3} eye
 * @property {Vec3} back The unit vector from what it looks at.
 * @property {[number, number]} spread The tangents of half the picture's width and height.
 */

/** The tangent of half the angle across the picture's shorter side. */
const SPREAD = 0.32;
/** Radians of orbit for a pixel of drag. */
const DRAG_RATE = 0.008;

/**
 * The least distance from `focus`, along `back`, at which a ball about each point is in view.
 * @param {Vec3[]} points
 * @param {number} radius
 * @param {Vec3} focus
 * @param {Vec3} back
 * @param {Viewpoint["spread"]} spread
 */
export function rangeToFit(points, radius, focus, back, spread) {
  const ranges = points.map((point) => {
    const [x, y, z] = eyeAxes(back).map((axis) => dot(axis, subtract(point, focus)));
    return z + Math.max((Math.abs(x) + radius) / spread[0], (Math.abs(y) + radius) / spread[1]);
  });
  return Math.max(...ranges);
}

/**
 * Puts an element over a point of the scene.
 * @param {HTMLElement} element
 * @param {Vec3} point
 * @param {Viewpoint} viewpoint
 */
export function pin(element, point, viewpoint) {
  const [left, top] = project(point, viewpoint);
  element.style.left = `${100 * left}%`;
  element.style.top = `${100 * top}%`;
}

/**
 * A point's place, as shares of the picture's width and height, and how far ahead it is.
 * @param {Vec3} point
 * @param {Viewpoint} viewpoint
 */
export function project(point, { eye, back, spread }) {
  const [x, y, z] = eyeAxes(back).map((axis) => dot(axis, subtract(point, eye)));
  return [0.5 - (0.5 * x) / z / spread[0], 0.5 + (0.5 * y) / z / spread[1], -z];
}

/**
 * @param {number} aspect Width over height.
 * @returns {Viewpoint["spread"]}
 */
function spreadFor(aspect) {
  const halfHeight = SPREAD / Math.min(aspect, 1);
  return [halfHeight * aspect, halfHeight];
}

export class Camera {
  #swing = 0;
  #tilt = 0;
  #zoom = 1;

  #mostZoom;

  constructor(mostZoom = 2.5) {
    this.#mostZoom = mostZoom;
  }

  reset() {
    [this.#swing, this.#tilt, this.#zoom] = [0, 0, 1];
  }

  /**
   * @param {number} swing Radians about the vertical.
   * @param {number} tilt Radians upward.
   */
  orbit(swing, tilt) {
    this.#swing += swing;
    this.#tilt = clamp(this.#tilt + tilt, -2, 1.2);
  }

  /** @param {number} factor Above 1 is nearer. */
  zoom(factor) {
    this.#zoom = clamp(this.#zoom * factor, 0.1, this.#mostZoom);
  }

  /**
   * It starts a little ahead of the body, which travels from left to right.
   * @param {Motion} motion
   * @param {number} time
   * @param {number} aspect Width over height.
   * @returns {Viewpoint}
   */
  viewpoint(motion, time, aspect) {
    const [usual, lowest] = [motion.clip.water ? 0.5 : 0.3, motion.clip.ground ? 0.02 : -1.5];
    const elevation = clamp(usual + this.#tilt, lowest, 1.5);
    this.#tilt = elevation - usual;
    // A bout is seen more nearly from the side, so that neither creature is much the nearer.
    const arena = motion.arena(time);
    const azimuth = heading(motion) - (motion.isBout ? 1.35 : 1.05) + this.#swing;
    const back = direction(azimuth, Math.min(elevation + groundRise(motion.clip, azimuth), 1.5));
    const spread = spreadFor(aspect);
    // A bout or a model is shown whole, so the camera closes in as its parts do.
    if (arena) {
      const range = rangeToFit(arena.corners, 0.1 * motion.reach, arena.centre, back, spread) / this.#zoom;
      return { eye: add(arena.centre, scale(back, range)), back, spread };
    }
    // A follower is shown with its light, until the view is zoomed in on it.
    const light = smoothLight(motion.clip, time);
    const wide = light ? clamp((2.5 - this.#zoom) / 1.5, 0, 1) : 0;
    const focus = light ? mix(motion.focus(time), light, 0.4 * wide) : motion.focus(time);
    const range = ((1.02 + 1.7 * wide) * motion.reach) / SPREAD / this.#zoom;
    return { eye: add(focus, scale(back, range)), back, spread };
  }

  /**
   * From above, with a ball of this radius about `focus` in view.
   * @param {Vec3} focus
   * @param {number} radius
   * @param {number} aspect
   * @returns {Viewpoint}
   */
  around(focus, radius, aspect) {
    const elevation = clamp(0.8 + this.#tilt, -1.2, 1.5);
    this.#tilt = elevation - 0.8;
    const back = direction(this.#swing - Math.PI / 2, elevation);
    return { eye: add(focus, scale(back, radius / SPREAD / this.#zoom)), back, spread: spreadFor(aspect) };
  }

  /**
   * Does what a key stands for, and says whether it stands for anything.
   * @param {string} key
   */
  obey(key) {
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      arrowleft: () => this.orbit(-0.15, 0),
      arrowright: () => this.orbit(0.15, 0),
      arrowup: () => this.orbit(0, 0.1),
      arrowdown: () => this.orbit(0, -0.1),
      "+": () => this.zoom(1.2),
      "=": () => this.zoom(1.2),
      "-": () => this.zoom(1 / 1.2),
      0: () => this.reset(),
    };
    actions[key]?.();
    return key in actions;
  }

  /**
   * Obeys drags, pinches and the wheel. The wheel scrolls the page unless `surface` has the focus.
   * @param {HTMLElement} surface
   * @param {() => void} moved
   */
  listen(surface, moved) {
    /** @type {Map<number, PointerEvent>} */
    const held = new Map();
    /** @type {(a: PointerEvent, b: PointerEvent) => number} */
    const gap = (a, b) => Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));

    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      held.set(event.pointerId, event);
    });
    surface.addEventListener("lostpointercapture", (event) => held.delete(event.pointerId));
    surface.addEventListener("pointermove", (event) => {
      const last = held.get(event.pointerId);
      if (!last) return;
      const other = [...held.values()].find((pointer) => pointer !== last);
      const [across, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (other) this.zoom(gap(event, other) / gap(last, other));
      else this.orbit(-DRAG_RATE * across, DRAG_RATE * down);
      held.set(event.pointerId, event);
      moved();
    });
    const wheel = (/** @type {WheelEvent} */ event) => {
      if (document.activeElement !== surface && !event.ctrlKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-0.002 * clamp(event.deltaY, -100, 100)));
      moved();
    };
    surface.addEventListener("wheel", wheel, { passive: false });
  }
}
