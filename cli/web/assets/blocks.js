// Steps and rubble: a tile of boxes that repeats without end.

import { add, subtract, turned } from "sphyl/maths.js";

/** A tile is cut into this many cells each way, and each cell lists the boxes that reach into it. */
export const CELLS = 32;
/** The width of the texture that holds them. */
export const TEXELS = CELLS * CELLS;
/** @type {Vec3[]} */
const AXES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

/** @typedef {{index: number, centre: Vec3, half: Vec3, turn: Quat}} Block */
/** @typedef {{cells: Block[][], highest: number, texels: Float32Array}} Grid */

/** @type {WeakMap<Landscape, Grid>} */
const grids = new WeakMap();

/** @param {number} cell */
const wrapped = (cell) => ((cell % CELLS) + CELLS) % CELLS;

/**
 * The texture's first row has each cell's first texel and its number of boxes. A box takes three
 * texels: its centre and index, its half size, and its quaternion.
 * @param {Block[][]} cells
 */
function texelsOf(cells) {
  const boxes = cells.flat().flatMap(({ index, centre, half, turn }) => [...centre, index, ...half, 0, ...turn]);
  const texels = new Float32Array(4 * TEXELS * (1 + Math.ceil(boxes.length / (4 * TEXELS))));
  let first = TEXELS;
  cells.forEach((cell, i) => {
    texels.set([first, cell.length], 4 * i);
    first += 3 * cell.length;
  });
  texels.set(boxes, 4 * TEXELS);
  return texels;
}

/**
 * @param {Landscape} landscape
 * @returns {Grid}
 */
export function gridOf(landscape) {
  const known = grids.get(landscape);
  if (known) return known;
  const side = landscape.period / CELLS;
  /** @type {Block[][]} */
  const cells = Array.from({ length: TEXELS }, () => []);
  let highest = 0;
  landscape.blocks.forEach(({ centre, half, turn }, index) => {
    const axes = AXES.map((axis) => turned(turn, axis));
    const extent = [0, 1, 2].map((k) => axes.reduce((sum, axis, i) => sum + Math.abs(axis[k]) * half[i], 0));
    const [low, high] = [-1, 1].map((sign) => [0, 1].map((k) => Math.floor((centre[k] + sign * extent[k]) / side)));
    for (let y = low[1]; y <= high[1]; y++) {
      for (let x = low[0]; x <= high[0]; x++) {
        const copy = add(centre, [(wrapped(x) - x) * side, (wrapped(y) - y) * side, 0]);
        cells[wrapped(y) * CELLS + wrapped(x)].push({ index, centre: copy, half, turn });
      }
    }
    highest = Math.max(highest, centre[2] + extent[2]);
  });
  const grid = { cells, highest, texels: texelsOf(cells) };
  grids.set(landscape, grid);
  return grid;
}

/**
 * The top of the highest box over a place, or 0.
 * @param {Landscape} landscape
 * @param {number} x
 * @param {number} y
 */
export function topOfBlocks(landscape, x, y) {
  if (landscape.blocks.length === 0) return 0;
  const side = landscape.period / CELLS;
  const [column, row] = [x, y].map((at) => Math.floor(at / side));
  /** @type {Vec3} */
  const foot = [x + (wrapped(column) - column) * side, y + (wrapped(row) - row) * side, 0];
  const tops = gridOf(landscape).cells[wrapped(row) * CELLS + wrapped(column)].map(({ centre, half, turn }) => {
    /** @type {Quat} */
    const back = [-turn[0], turn[1], turn[2], turn[3]];
    const [from, up] = [turned(back, subtract(foot, centre)), turned(back, AXES[2])];
    const crossings = (/** @type {number} */ end) =>
      up.map((rise, k) => (end * half[k] - (rise < 0 ? -from[k] : from[k])) / Math.max(Math.abs(rise), 1e-12));
    const top = Math.min(...crossings(1));
    return Math.max(...crossings(-1)) <= top ? top : 0;
  });
  return Math.max(0, ...tops);
}
