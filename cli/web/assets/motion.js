// A clip, unpacked. It only looks up and blends the frames that the engine recorded.

import { add, clamp, compose, length, mix, mixTurns, scale, subtract, turned } from "sphyl/maths.js";

/** @typedef {Omit<Solid, "link">} PlacedSolid Placed in the world. */
/** @typedef {{link: number, position: Vec3, force: Vec3}} Contact */

/** The camera averages the path over this many seconds either way, to lose a gait's wobble. */
const SMOOTHING = 0.7;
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

export class Motion {
  #positions;
  #orientations;
  #colours;
  #smoothPath;

  /** @param {Clip} clip */
  constructor(clip) {
    this.clip = clip;
    this.duration = (clip.centres.length - 1) / clip.rate;
    this.#positions = unpack(clip.positions);
    this.#orientations = unpack(clip.orientations);
    this.#colours = clip.colours === null ? null : decode(clip.colours);
    this.#smoothPath = smoothed(clip.centres, Math.round(SMOOTHING * clip.rate));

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

    /** The radius of a ball about the centre of mass that holds the body. */
    this.reach = 0.01;
    const stride = Math.ceil((clip.centres.length * clip.solids.length + 1) / REACH_SAMPLES);
    for (let frame = 0; frame < clip.centres.length; frame += stride) {
      for (const { position, core, radius } of this.solids(frame / clip.rate)) {
        const reach = length(subtract(position, clip.centres[frame])) + length(core) + radius;
        this.reach = Math.max(this.reach, reach);
      }
    }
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
    return this.clip.solids.map(({ link, position, orientation, core, radius, colour }) => ({
      position: add(links[link].position, turned(links[link].orientation, position)),
      orientation: compose(links[link].orientation, orientation),
      core,
      radius,
      colour: links[link].colour ?? colour,
    }));
  }

  /** @param {number} time */
  contactsAt(time) {
    const { before, after, share } = this.#between(time);
    return this.contacts[share < 0.5 ? before : after];
  }
}
