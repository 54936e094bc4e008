// A clip, unpacked. It only looks up and blends the frames that the engine recorded.

import { add, clamp, compose, length, mix, mixTurns, scale, subtract, turned } from "sphyl/maths.js";

/** @import { Skin } from "sphyl/skins.js" */
/** @typedef {Omit<Solid, "link" | "skin"> & {skin?: Skin}} PlacedSolid Placed in the world. */
/** @typedef {{link: number, position: Vec3, force: Vec3}} Contact */

/** The camera averages the path over this many seconds either way, to lose a gait's wobble. */
const SMOOTHING = 0.7;
/** A model's box holds all that it does in this many seconds either way, so that it stays steady. */
const MODEL_SMOOTHING = 2;
/** @type {(1 | -1)[]} */
const SIDES = [-1, 1];
/** About how many placed solids are looked at to find a body's reach. */
const REACH_SAMPLES = 1500;

/** @param {string} base64 */
export function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {Packed} packed */
function unpack({ scale, data }) {
  const bytes = new DataView(decode(data).buffer);
  const values = new Float32Array(bytes.byteLength / 2);
  for (let i = 0; i < values.length; i++) values[i] = scale * bytes.getInt16(2 * i, true);
  return values;
}

/** @type {(values: Float32Array | Uint8Array, i: number) => Vec3} */
const vector = (values, i) => [values[3 * i], values[3 * i + 1], values[3 * i + 2]];

/** @type {(values: Float32Array, i: number) => Quat} */
const turn = (values, i) => /** @type {Quat} */ ([...values.subarray(4 * i, 4 * i + 4)]);

/**
 * A moving average, weighted to its middle. Its window narrows at the ends, so that it never lags.
 * @param {Vec3[]} path
 * @param {number} widest
 */
function smoothed(path, widest) {
  return path.map((_, frame) => {
    const half = Math.min(widest, frame, path.length - 1 - frame);
    /** @type {Vec3} */
    let sum = [0, 0, 0];
    for (let offset = -half; offset <= half; offset++) {
      sum = add(sum, scale(path[frame + offset], half + 1 - Math.abs(offset)));
    }
    return scale(sum, 1 / (half + 1) ** 2);
  });
}

/**
 * One corner of a box that moves smoothly, and always holds each frame's solids.
 * @param {PlacedSolid[][]} frames
 * @param {1 | -1} side 1 for the highest corner, and -1 for the lowest.
 * @param {number} widest The frames that it looks ahead and back.
 * @param {Vec3[]} [path] What it is carried along, so that travel does not stretch it.
 */
function smoothCorner(frames, side, widest, path = frames.map(() => [0, 0, 0])) {
  /** @type {(points: Vec3[]) => Vec3} */
  const outermost = (points) =>
    /** @type {Vec3} */ ([0, 1, 2].map((axis) => side * Math.max(...points.map((at) => side * at[axis]))));
  /** @param {PlacedSolid} solid */
  const corner = ({ position, orientation, core: [x, y, z], radius }) => {
    const edges = /** @type {Vec3[]} */ ([[x, 0, 0], [0, y, 0], [0, 0, z]]).map((it) => turned(orientation, it));
    const half = [0, 1, 2].map((axis) => edges.reduce((sum, edge) => sum + Math.abs(edge[axis]), radius));
    return add(position, scale(/** @type {Vec3} */ (half), side));
  };
  const corners = frames.map((solids, i) => subtract(outermost(solids.map(corner)), path[i]));
  const envelope = corners.map((_, i) => outermost(corners.slice(Math.max(0, i - widest), i + widest + 1)));
  return smoothed(envelope, widest).map((offset, i) => add(path[i], offset));
}

export class Motion {
  #positions;
  #orientations;
  #colours;
  #skins;
  #smoothPath;
  /** @type {Vec3[][]?} In a bout or of a model: for each frame, the lowest corner of a box round all, and the highest. */
  #bounds = null;

  /**
   * @param {Clip} clip
   * @param {Skin[]} skins The meshes that its solids name.
   */
  constructor(clip, skins = []) {
    this.clip = clip;
    this.#skins = skins;
    this.isBout = clip.links > clip.own_links;
    this.duration = (clip.centres.length - 1) / clip.rate;
    this.#positions = unpack(clip.positions);
    this.#orientations = unpack(clip.orientations);
    this.#colours = clip.colours === null ? null : decode(clip.colours);
    const widest = Math.round(SMOOTHING * clip.rate);
    this.#smoothPath = smoothed(clip.centres, widest);
    /** Whether it may leave its place. An arm on its base does not. */
    this.travels = true;
    if (this.isBout || clip.is_model) {
      const frames = clip.centres.map((_, frame) => this.solids(frame / clip.rate).filter((it) => !it.scenery));
      if (clip.is_model) {
        const [low, high] = SIDES.map((side) => smoothCorner(frames.slice(0, 1), side, 0)[0]);
        const size = length(subtract(high, low));
        this.travels = clip.centres.some((centre) => length(subtract(centre, clip.centres[0])) > size / 2);
      }
      const span = this.isBout ? widest : Math.round(MODEL_SMOOTHING * clip.rate);
      const path = clip.is_model && this.travels ? this.#smoothPath : undefined;
      this.#bounds = SIDES.map((side) => smoothCorner(frames, side, span, path));
    }

    const [positions, forces] = [clip.contact_positions, clip.contact_forces].map(unpack);
    let next = 0;
    /** @type {Contact[][]} Those of each frame. */
    this.contacts = clip.contact_counts.map((count, frame) =>
      Array.from({ length: count }, () => {
        const i = next++;
        const position = add(clip.centres[frame], vector(positions, i));
        return { link: clip.contact_links[i], position, force: vector(forces, i) };
      }),
    );

    /** The radius of a ball that holds the body, but no rival, cube or scenery. */
    this.reach = (clip.is_model && this.arena(0)?.reach) || this.#reachFromCentre();
  }

  #reachFromCentre() {
    const { centres, solids, rate, own_links } = this.clip;
    const stride = Math.ceil((centres.length * solids.length + 1) / REACH_SAMPLES);
    let reach = 0.01;
    for (let frame = 0; frame < centres.length; frame += stride) {
      const own = this.solids(frame / rate).filter((_, i) => solids[i].link < own_links);
      for (const { position, core, radius } of own) {
        reach = Math.max(reach, length(subtract(position, centres[frame])) + length(core) + radius);
      }
    }
    return reach;
  }

  /**
   * The frames on either side of a time, and how far it is from the first to the second.
   * @param {number} time
   */
  #between(time) {
    const last = this.clip.centres.length - 1;
    const place = clamp(time * this.clip.rate, 0, last);
    const before = Math.floor(place);
    return { before, after: Math.min(before + 1, last), share: place - before };
  }

  /** @param {number} time */
  centre(time) {
    const { before, after, share } = this.#between(time);
    return mix(this.clip.centres[before], this.clip.centres[after], share);
  }

  /**
   * Where a following camera looks.
   * @param {number} time
   */
  focus(time) {
    const { before, after, share } = this.#between(time);
    return mix(this.#smoothPath[before], this.#smoothPath[after], share);
  }

  /**
   * In a bout, a box round the creatures and the cube. Of a model, one round all but its scenery.
   * @param {number} time
   */
  arena(time) {
    if (!this.#bounds) return null;
    const { before, after, share } = this.#between(time);
    const [low, high] = this.#bounds.map((path) => mix(path[before], path[after], share));
    const corners = [0, 1, 2, 3, 4, 5, 6, 7].map(
      (bits) => /** @type {Vec3} */ (low.map((least, axis) => ((bits >> axis) & 1 ? high[axis] : least))),
    );
    return { corners, centre: mix(low, high, 0.5), reach: length(subtract(high, low)) / 2 };
  }

  /**
   * @param {number} time
   * @returns {PlacedSolid[]}
   */
  solids(time) {
    const { before, after, share } = this.#between(time);
    const centre = this.centre(time);
    const links = Array.from({ length: this.clip.links }, (_, link) => {
      const [from, to] = [before * this.clip.links + link, after * this.clip.links + link];
      const offset = mix(vector(this.#positions, from), vector(this.#positions, to), share);
      const [start, end] = [turn(this.#orientations, from), turn(this.#orientations, to)];
      const colours = this.#colours;
      const colour = colours && mix(vector(colours, from), vector(colours, to), share);
      return { position: add(centre, offset), orientation: mixTurns(start, end, share), colour };
    });
    return this.clip.solids.map(({ link, position, orientation, core, radius, colour, skin, scenery, terrain }) => ({
      position: add(links[link].position, turned(links[link].orientation, position)),
      orientation: compose(links[link].orientation, orientation),
      core,
      radius,
      colour: links[link].colour ?? colour,
      skin: skin === undefined ? undefined : this.#skins[skin],
      scenery,
      terrain,
    }));
  }

  /** @param {number} time */
  contactsAt(time) {
    const { before, after, share } = this.#between(time);
    return this.contacts[share < 0.5 ? before : after];
  }
}
