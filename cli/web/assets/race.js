// A race: recorded motions laid side by side, each turned so that its own travel runs down its lane.

import { pin, rangeToFit } from "sphyl/camera.js";
import { cardTitle, numberedTitle } from "sphyl/candidate.js";
import { fill, html, number } from "sphyl/dom.js";
import { add, compose, direction, length, scale, subtract, turned, turnFromX, unit } from "sphyl/maths.js";
import { sceneAt } from "sphyl/scene.js";
import { FINE, Screen } from "sphyl/screen.js";

/** @import { Motion, PlacedSolid } from "sphyl/motion.js" */
/** @typedef {{card: Card, motion: Motion}} Racer */

/** The way from the pack to the camera. */
const BACK = direction(-0.85, 0.5);
/** The tangent of half the picture's height. */
const SPREAD = 0.2;
/** @type {Colour} */
const START_LINE_COLOUR = [250, 250, 250];

const LIST = new Intl.ListFormat("en-GB");

/**
 * Why these cannot race, naming those at fault; or "" if they can.
 * @param {Card[]} cards
 */
export function whyNoRace(cards) {
  /** @type {(test: (card: Card) => unknown) => string} */
  const those = (test) => LIST.format(cards.flatMap((card, i) => (test(card) ? [numberedTitle(card, i)] : [])));
  const uneven = those(({ clip }) => clip?.landscape);
  const occupied = those(({ clip }) => !clip || clip.lights.length > 0 || clip.links > clip.own_links);
  const [swimmers, walkers] = [those(({ clip }) => !clip?.ground), those(({ clip }) => clip?.ground)];
  const remedy = "Press Water or Land first.";
  if (uneven) return `A race needs level ground, and it slopes or is rough under ${uneven}.`;
  if (swimmers && walkers) return `A race needs one world. In water: ${swimmers}. On land: ${walkers}. ${remedy}`;
  return occupied && `A race has no light or cube, which the task gives to ${occupied}. ${remedy}`;
}

class Lane {
  #turn;
  #start;
  #origin;

  /**
   * @param {Racer} racer
   * @param {number} place
   * @param {number} y Of the lane's middle.
   */
  constructor({ card, motion }, place, y) {
    this.motion = motion;
    this.name = numberedTitle(card, place);
    const [startX, startY, startZ] = motion.centre(0);
    const [w, ...axis] = turnFromX(unit(this.#travel(motion.duration)));
    this.#turn = /** @type {Quat} */ ([w, ...scale(axis, -1)]);
    this.#start = /** @type {Vec3} */ ([startX, startY, motion.clip.ground ? 0 : startZ]);
    this.#origin = /** @type {Vec3} */ ([0, y, 0]);
    this.tag = html("kbd", {}, String(place + 1));
    this.result = html("span");
    this.row = html("li", {}, html("kbd", {}, String(place + 1)), html("b", {}, cardTitle(card)), this.result);
  }

  /**
   * From the start to the centre of mass; along the ground, if there is any.
   * @param {number} time
   * @returns {Vec3}
   */
  #travel(time) {
    const [x, y, z] = subtract(this.motion.centre(time), this.motion.centre(0));
    return [x, y, this.motion.clip.ground ? 0 : z];
  }

  /**
   * As in `sphyl race`: the distance from the start in a straight line, and 0 after a blow-up.
   * @param {number} time
   */
  standing(time) {
    const blewUp = this.motion.clip.unstable && time >= this.motion.duration;
    return { lane: this, blewUp, distance: blewUp ? 0 : length(this.#travel(time)) };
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
  #verdict = html("p", { class: "verdict", role: "status" });
  #screen;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#screen = new Screen(this.#canvas, redraw, { ...FINE, shadowPixels: 2048 });
    const stage = html("div", { class: "stage" }, this.#canvas, this.#tags, this.#clock);
    this.element = html("div", { class: "race" }, stage, html("div", { class: "results" }, this.#verdict, this.#standings));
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
      const spread = /** @type {[number, number]} */ ([SPREAD * aspect, SPREAD]);
      const range = rangeToFit(places, 1.2 * this.#reach, centre, BACK, spread);
      const view = { eye: add(centre, scale(BACK, range)), back: BACK, spread };
      lanes.forEach((lane, i) => pin(lane.tag, add(places[i], [0, 0, 0.6 * lane.motion.reach]), view));
      return view;
    });
    this.#rank(time);
  }

  /** @param {number} time */
  #rank(time) {
    const ranked = this.#lanes.map((lane) => lane.standing(time)).sort((a, b) => b.distance - a.distance);
    for (const { lane, blewUp, distance } of ranked) {
      fill(lane.result, blewUp ? "blew up" : `${distance.toFixed(2)} m`);
    }
    fill(this.#standings, ...ranked.map(({ lane }) => lane.row));
    const finished = time >= this.duration;
    fill(this.#clock, `${time.toFixed(1)} s`, finished && " · finished");

    const farthest = ranked[0].distance;
    const winners = ranked.filter(({ distance }) => distance === farthest).map(({ lane }) => lane.name);
    const result = `${winners.length > 1 ? "tie" : "wins"}, with ${farthest.toFixed(2)} m in ${number(time)}\u00a0s`;
    fill(this.#verdict, finished && `${LIST.format(winners)} ${result}.`);
  }
}
