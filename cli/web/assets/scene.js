// What there is to draw at one moment: the body, its trail, specks in the water, and forces.

import { add, direction, length, scale, subtract, turnFromX, unit } from "sphyl/maths.js";
import { beacon, groundTexels, groundUnder, groundUniforms } from "sphyl/surroundings.js";

/** @import { Contact, Motion, PlacedSolid } from "sphyl/motion.js" */
/** @typedef {{position: Vec3, size: number, colour: number[]}} Dot Colour is RGBA, from 0 to 1. */
/** @typedef {ReturnType<typeof sceneAt>} Scene */

const SPECKS = 900;
/** Seconds between the trail's dots, and how many there are at most. */
const TRAIL = { interval: 0.05, dots: 400 };
/** Sizes are in reaches. A rival is dark blue, so in a bout the trail is not. */
const TRAIL_STYLES = {
  land: { tint: [0.2, 0.3, 0.45], size: 0.028 },
  water: { tint: [1, 0.93, 0.7], size: 0.028 },
  bout: { tint: [0.6, 0.42, 0.25], size: 0.016 },
};
/** @type {Colour} */
const GROUND_FORCE = [20, 64, 200];
/** @type {Colour} */
const INNER_FORCE = [226, 20, 150];

/** Evenly scattered points of the unit cube: multiples of irrational steps, each slightly bent. */
const SCATTER = Array.from({ length: SPECKS }, (_, i) =>
  [0.8191725, 0.6710436, 0.5497005].map((step) => (i * step + 0.1 * Math.sin(i * i * step)) % 1),
);

/**
 * Specks stand still in the water. They repeat in every direction, and fade with distance.
 * @param {Vec3} centre
 * @param {number} reach
 * @returns {Dot[]}
 */
function specks(centre, reach) {
  const period = 9 * reach;
  return SCATTER.map((place, i) => {
    const cells = place.map((share, axis) => share - centre[axis] / period);
    const offset = /** @type {Vec3} */ (cells.map((cell) => (cell - Math.round(cell)) * period));
    const alpha = 0.6 * Math.max(0, 1 - (length(offset) / (period / 2)) ** 2);
    const size = reach * (0.01 + 0.004 * (i % 4));
    return { position: add(centre, offset), size, colour: [0.75, 0.92, 1, alpha] };
  });
}

/**
 * The path of the centre of mass; on land, its track on the ground.
 * @param {Motion} motion
 * @param {number} time
 * @returns {Dot[]}
 */
function trail(motion, time) {
  if (!motion.travels) return [];
  const { ground, water } = motion.clip;
  const { tint, size } = TRAIL_STYLES[motion.isBout ? "bout" : water ? "water" : "land"];
  const last = Math.floor(time / TRAIL.interval);
  return Array.from({ length: Math.min(last + 1, TRAIL.dots) }, (_, age) => {
    const centre = motion.centre((last - age) * TRAIL.interval);
    const track = add(groundUnder(motion.clip, centre), [0, 0, 0.015 * motion.reach]);
    const colour = [...tint, 0.8 * (1 - age / TRAIL.dots)];
    return { position: ground ? track : centre, size: size * motion.reach, colour };
  });
}

/**
 * A pin that points along a force. Its length goes as the square root, so that both a touch and
 * an impact can be seen; the body's weight is 0.6 of its reach.
 * @param {Contact} contact
 * @param {Motion} motion
 * @returns {PlacedSolid[]}
 */
function pin({ link, position, force }, { reach, clip }) {
  const half = 0.3 * reach * Math.min(Math.sqrt(length(force) / clip.weight), 3);
  const colour = link < 0 ? INNER_FORCE : GROUND_FORCE;
  const orientation = turnFromX(unit(force));
  const middle = add(position, scale(unit(force), half));
  return [
    { position, orientation, colour, core: [0, 0, 0], radius: 0.022 * reach },
    { position: middle, orientation, colour, core: [half, 0, 0], radius: 0.008 * reach },
  ];
}

/**
 * The compass direction of a motion's travel; in a bout, of the way to the cube. A model's front is along x.
 * @param {Motion} motion
 */
export function heading(motion) {
  if (motion.clip.is_model) return 0;
  const [x, y] = subtract(motion.arena(0)?.centre ?? motion.centre(motion.duration), motion.centre(0));
  return Math.atan2(y, x);
}

/**
 * The side of the ground's squares, in metres: a power of two that suits the body.
 * @param {Motion} motion
 */
export function squareSize(motion) {
  return 2 ** Math.round(Math.log2(0.7 * motion.reach));
}

/**
 * @param {Motion} motion
 * @param {number} time
 * @param {boolean} showForces
 */
export function sceneAt(motion, time, showForces) {
  const { clip } = motion;
  const { centre, reach } = motion.arena(time) ?? { centre: motion.centre(time), reach: motion.reach };
  const { lamps, beam } = beacon(motion, time);
  return {
    onLand: clip.ground,
    inWater: clip.water,
    // A model may reach under its floor.
    groundHides: clip.is_model,
    ground: groundUniforms(clip),
    blocks: groundTexels(clip),
    lamps,
    centre,
    reach,
    square: squareSize(motion),
    sun: direction(heading(motion) - 0.1, 0.95),
    solids: motion.solids(time),
    dots: [...trail(motion, time), ...beam, ...(clip.water ? specks(centre, reach) : [])],
    markers: showForces ? motion.contactsAt(time).flatMap((contact) => pin(contact, motion)) : [],
  };
}
