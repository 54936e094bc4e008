// The world beside the body: ground that slopes or is rough, and the light that it follows.

import { gridOf, topOfBlocks } from "sphyl/blocks.js";
import { add, clamp, dot, length, mix, scale, subtract } from "sphyl/maths.js";

/** @import { Motion, PlacedSolid } from "sphyl/motion.js" */
/** @import { Dot } from "sphyl/scene.js" */

/** @type {Colour} */
const LIGHT_COLOUR = [255, 168, 0];
/** Between the dots of the beam, in reaches, and how many there are at most. */
const BEAM = { spacing: 0.35, dots: 200 };
/** The camera turns to a light that has moved over this many seconds either way. */
const EASING = 1;

/**
 * The point of the ground under a point.
 * @param {Clip} clip
 * @param {Vec3} point
 * @returns {Vec3}
 */
export function groundUnder({ landscape }, point) {
  if (!landscape) return [point[0], point[1], 0];
  const [x, y, z] = landscape.axes.map((axis) => dot(axis, subtract(point, landscape.origin)));
  const bumps = landscape.ripples.map(([kx, ky, size, phase]) => size * Math.sin(kx * x + ky * y + phase));
  return add(point, scale(landscape.axes[2], bumps.reduce((sum, bump) => sum + bump, topOfBlocks(landscape, x, y) - z)));
}

/**
 * The least elevation from which a camera on this bearing sees over the ground, in radians.
 * @param {Clip} clip
 * @param {number} azimuth
 */
export function groundRise({ landscape }, azimuth) {
  if (!landscape) return 0;
  const [x, y, z] = landscape.axes[2];
  const slope = Math.atan2(-x * Math.cos(azimuth) - y * Math.sin(azimuth), z);
  return slope + (landscape.ripples.length + landscape.blocks.length > 0 ? 0.12 : 0);
}

/**
 * The ground as the backdrop's shader takes it.
 * @param {Clip} clip
 */
export function groundUniforms({ landscape }) {
  /** @type {Landscape} */
  const level = { axes: [[1, 0, 0], [0, 1, 0], [0, 0, 1]], origin: [0, 0, 0], ripples: [], period: 0, blocks: [] };
  const { axes, origin, ripples, period } = landscape ?? level;
  const tallest = landscape && period > 0 ? gridOf(landscape).highest : 0;
  const numbers = Array.from({ length: 32 }, (_, i) => ripples[i >> 2]?.[i & 3] ?? 0);
  return {
    groundFromWorld: [
      ...[0, 1, 2].flatMap((column) => [...axes.map((axis) => axis[column]), 0]),
      ...axes.map((axis) => -dot(axis, origin)),
      1,
    ],
    ripples: numbers.slice(0, 16),
    moreRipples: numbers.slice(16),
    highest: ripples.reduce((sum, ripple) => sum + Math.abs(ripple[2]), tallest),
    period,
    stride: 0.6 / Math.max(1e-3, ...ripples.map(([x, y]) => Math.hypot(x, y))),
  };
}

/**
 * The texture of the ground's blocks, if it has any.
 * @param {Clip} clip
 */
export function groundTexels({ landscape }) {
  return landscape && landscape.period > 0 ? gridOf(landscape).texels : undefined;
}

/**
 * Where the light is, if there is one.
 * @param {Clip} clip
 * @param {number} time
 */
function lightAt({ lights, rate }, time) {
  return lights.findLast(({ frame }) => frame <= time * rate + 0.5)?.position;
}

/**
 * The same, but gliding from each place to the next.
 * @param {Clip} clip
 * @param {number} time
 * @returns {Vec3 | undefined}
 */
export function smoothLight({ lights, rate }, time) {
  return lights.slice(1).reduce((place, { frame, position }) => {
    const share = clamp(0.5 + (time - frame / rate) / (2 * EASING), 0, 1);
    return mix(place, position, share * share * (3 - 2 * share));
  }, lights[0]?.position);
}

/**
 * The light as a ball, and a dotted beam from it to the body.
 * @param {Motion} motion
 * @param {number} time
 * @returns {{lamps: PlacedSolid[], beam: Dot[]}}
 */
export function beacon(motion, time) {
  const position = lightAt(motion.clip, time);
  if (!position) return { lamps: [], beam: [] };
  const centre = motion.centre(time);
  const steps = length(subtract(centre, position)) / (BEAM.spacing * motion.reach);
  const colour = [...LIGHT_COLOUR.map((level) => level / 255), 0.9];
  const radius = 0.16 * motion.reach;
  return {
    lamps: [{ position, orientation: [1, 0, 0, 0], core: [0, 0, 0], radius, colour: LIGHT_COLOUR }],
    beam: Array.from({ length: Math.min(Math.floor(steps), BEAM.dots) }, (_, i) => ({
      position: mix(position, centre, (Math.floor(steps) - i) / steps),
      size: 0.06 * motion.reach,
      colour,
    })),
  };
}
