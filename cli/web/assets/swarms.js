// A set's swarms: fetches their frames a little ahead of the clock, and draws one.

import { decode } from "sphyl/motion.js";
import { fit } from "sphyl/screen.js";
import { ask } from "sphyl/server.js";

/** @typedef {{places: Uint16Array, rotation: number, polarization: number}} SwarmFrame */

/** Frames are fetched while fewer than this are waiting. */
const FRAMES_AHEAD = 12;
const HEADINGS = 24;
/** The longest tail, in 65,536ths of the square. */
const LONGEST_TAIL = 1500;

export class SwarmStream {
  #set;
  /** @type {SwarmFrame[][]} Each swarm's last frame, the one on show, and those to come. */
  #frames = [];
  #next = 0;
  #rate = 30;
  /** The part of a frame that has passed since one was shown. */
  #owed = 0;
  #fetching = false;
  /** Whether the server failed to answer. */
  stalled = false;
  /** How many frames have been shown. */
  steps = 0;

  /** @param {number} set */
  constructor(set) {
    this.#set = set;
  }

  async fetchMore() {
    if (this.#fetching || this.#frames.length >= FRAMES_AHEAD) return;
    this.#fetching = true;
    /** @type {{value?: SwarmFrames}} */
    const { value: batch } = await ask(`/brood/${this.#set}/frames/${this.#next}`);
    this.#fetching = false;
    this.stalled = !batch;
    if (!batch) return;
    [this.#next, this.#rate] = [batch.next, batch.rate];
    const positions = batch.swarms.map(({ places }) => new Uint16Array(decode(places).buffer));
    for (let frame = 0; frame < batch.frames; frame++) {
      const swarms = positions.map((own, place) => {
        const size = own.length / batch.frames;
        return { ...batch.swarms[place], places: own.subarray(frame * size, (frame + 1) * size) };
      });
      this.#frames.push(swarms);
    }
  }

  /**
   * Lets time pass, and says whether another frame is on show.
   * @param {number} seconds
   */
  advance(seconds) {
    const before = this.steps;
    this.#owed += seconds * this.#rate;
    for (; this.#owed >= 1 && this.#frames.length > 2; this.#owed--, this.steps++) {
      this.#frames.shift();
    }
    this.#owed = Math.min(this.#owed, 1);
    if (!this.stalled) void this.fetchMore();
    return this.steps > before;
  }

  /**
   * Each agent is a dot with a tail, in a hue that tells its heading.
   * @param {HTMLCanvasElement} canvas
   * @param {number} place
   * @returns {SwarmFrame | undefined} What was drawn.
   */
  draw(canvas, place) {
    const [last, now] = [this.#frames[0]?.[place], this.#frames[1]?.[place]];
    const context = canvas.getContext("2d", { alpha: false });
    if (!now || !context || !fit(canvas)) return now;
    const side = Math.min(canvas.width, canvas.height);
    const scale = side / 65536;
    const paths = Array.from({ length: HEADINGS }, () => new Path2D());
    for (let i = 0; i < now.places.length; i += 2) {
      // In 16 bits, a step over the edge of the square is as short as any other.
      const dx = ((now.places[i] - last.places[i]) << 16) >> 16;
      const dy = ((now.places[i + 1] - last.places[i + 1]) << 16) >> 16;
      const tail = scale * Math.min(1.5, LONGEST_TAIL / Math.hypot(dx, dy));
      const [x, y] = [scale * now.places[i], side - scale * now.places[i + 1]];
      const heading = Math.round((Math.atan2(dy, dx) / (2 * Math.PI) + 1) * HEADINGS) % HEADINGS;
      paths[heading].moveTo(x + 0.01, y);
      paths[heading].lineTo(x - tail * dx, y + tail * dy);
    }
    context.fillStyle = "#0b1420";
    context.fillRect(0, 0, canvas.width, canvas.height);
    context.lineCap = "round";
    context.lineWidth = Math.max(1.5, side / 130);
    paths.forEach((path, heading) => {
      context.strokeStyle = `oklch(0.8 0.15 ${(360 * heading) / HEADINGS})`;
      context.stroke(path);
    });
    return now;
  }
}
