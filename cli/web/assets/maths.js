// The little geometry that drawing needs. Matrices are column-major, as WebGL takes them.

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vec3, factor: number) => Vec3} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vec3) => number} */
export const length = (a) => Math.hypot(...a);

/** @type {(a: Vec3) => Vec3} */
export const unit = (a) => scale(a, 1 / (length(a) || 1));

/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const mix = (a, b, share) => add(a, scale(subtract(b, a), share));

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(azimuth: number, elevation: number) => Vec3} */
export const direction = (azimuth, elevation) => [
  Math.cos(azimuth) * Math.cos(elevation),
  Math.sin(azimuth) * Math.cos(elevation),
  Math.sin(elevation),
];

/** @type {(q: number[]) => Quat} */
function normalised(q) {
  const size = Math.hypot(...q);
  return size > 0 ? [q[0] / size, q[1] / size, q[2] / size, q[3] / size] : [0, 0, 0, 1];
}

/**
 * Part of the shorter way from one nearby orientation to another.
 * @type {(a: Quat, b: Quat, share: number) => Quat}
 */
export function mixTurns(a, b, share) {
  const sign = a.reduce((sum, part, i) => sum + part * b[i], 0) < 0 ? -1 : 1;
  return normalised(a.map((part, i) => part + (sign * b[i] - part) * share));
}

/** @type {(q: Quat, v: Vec3) => Vec3} */
export function turned([w, x, y, z], v) {
  return add(v, scale(cross([x, y, z], add(cross([x, y, z], v), scale(v, w))), 2));
}

/**
 * The turn `b`, and then the turn `a`.
 * @type {(a: Quat, b: Quat) => Quat}
 */
export const compose = (a, b) => [
  a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3],
  a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2],
  a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1],
  a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0],
];

/**
 * The turn that takes the x axis to a unit vector.
 * @type {(to: Vec3) => Quat}
 */
export const turnFromX = (to) => normalised([1 + to[0], 0, -to[2], to[1]]);

/**
 * The right, up and back axes of an upright eye.
 * @type {(back: Vec3) => [Vec3, Vec3, Vec3]}
 */
export function eyeAxes(back) {
  const right = unit(cross([0, 0, 1], back));
  return [right, cross(back, right), back];
}

/**
 * A matrix from its four rows, each of which maps p to axis · (p − origin) + offset.
 * @type {(origin: Vec3, rows: [axis: Vec3, offset: number][]) => number[]}
 */
function fromRows(origin, rows) {
  const columns = [0, 1, 2].flatMap((column) => rows.map(([axis]) => axis[column]));
  return [...columns, ...rows.map(([axis, offset]) => offset - dot(axis, origin))];
}

/**
 * A perspective view with no far plane. `spread` holds the tangents of half its width and height.
 * @type {(eye: Vec3, back: Vec3, spread: [number, number], near: number) => number[]}
 */
export function perspective(eye, back, spread, near) {
  const [right, up] = eyeAxes(back);
  const ahead = scale(back, -1);
  return fromRows(eye, [
    [scale(right, 1 / spread[0]), 0],
    [scale(up, 1 / spread[1]), 0],
    [ahead, -2 * near],
    [ahead, 0],
  ]);
}

/**
 * A parallel view that just holds a ball.
 * @type {(centre: Vec3, back: Vec3, radius: number) => number[]}
 */
export function orthographic(centre, back, radius) {
  const [right, up] = eyeAxes(back);
  return fromRows(centre, [
    [scale(right, 1 / radius), 0],
    [scale(up, 1 / radius), 0],
    [scale(back, -1 / radius), 0],
    [[0, 0, 0], 1],
  ]);
}
