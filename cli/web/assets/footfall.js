// When each part is on the ground, with a cursor that follows the player.

import { ticks } from "sphyl/chart.js";
import { css, figure, fill, html, number, onWidth, svg } from "sphyl/dom.js";

/** @import { Motion } from "sphyl/motion.js" */
/** @import { Player } from "sphyl/player.js" */

const ROW = 20;
const MARGIN = { left: 50, right: 40, bottom: 22 };
/** In letters, and about the pixels that each takes. */
const NAME = { longest: 18, letter: 7 };
const EXPLANATION = "A bar is a part on the ground. At the right is its share of the time.";

/**
 * Each link's intervals on the ground, as first and last frames.
 * @param {Motion} motion
 */
function contactIntervals(motion) {
  /** @type {Map<number, [number, number][]>} */
  const byLink = new Map();
  motion.contacts.forEach((contacts, frame) => {
    for (const { link } of contacts.filter((contact) => contact.link >= 0)) {
      const own = byLink.get(link) ?? [];
      const last = own.at(-1);
      if (last && last[1] >= frame - 1) last[1] = frame;
      else own.push([frame, frame]);
      byLink.set(link, own);
    }
  });
  return [...byLink].sort(([a], [b]) => a - b);
}

/**
 * A long name loses its middle, since names of links differ at either end.
 * @param {string} name
 */
function shortened(name) {
  const [letters, half] = [[...name], NAME.longest / 2];
  return letters.length > NAME.longest ? [...letters.slice(0, half - 1), "…", ...letters.slice(-half)].join("") : name;
}

export class Footfall {
  /** @type {Motion?} */
  #motion = null;
  #plot = svg("svg", { role: "img", "aria-label": "When each part touches the ground" });
  #cursor = svg("line", { class: "cursor", y1: 0 });
  #frame = html("div", { class: "chart footfall" }, this.#plot);
  #pixelsPerSecond = 0;
  #left = MARGIN.left;
  #names;
  element = figure("Footfall", EXPLANATION, this.#frame);

  /**
   * @param {Player} player
   * @param {string[]} [names] Of a model's links. Their colours may be white, so its bars do not take them.
   */
  constructor(player, names) {
    this.#names = names?.map(shortened);
    onWidth(this.#frame, () => this.#draw());
    player.addEventListener("time", () => {
      this.#cursor.setAttribute("transform", `translate(${this.#x(player.time)})`);
    });
    this.#plot.addEventListener("click", (event) => {
      const x = event.clientX - this.#plot.getBoundingClientRect().left;
      player.pauseAt((x - this.#left) / this.#pixelsPerSecond);
    });
  }

  /**
   * There is nothing to show if no part ever stands on the ground.
   * @param {Motion} motion
   */
  show(motion) {
    this.#motion = motion;
    this.element.hidden = contactIntervals(motion).length === 0;
    this.#draw();
  }

  /** @param {number} time */
  #x(time) {
    return this.#left + time * this.#pixelsPerSecond;
  }

  #draw() {
    const [motion, width] = [this.#motion, this.#frame.clientWidth];
    if (!motion || width === 0) return;
    const { rate, solids } = motion.clip;
    const frames = motion.contacts.length;
    const intervals = contactIntervals(motion);
    const widths = intervals.map(([link]) => NAME.letter * ((this.#names?.[link].length ?? 0) + 1));
    this.#left = Math.max(MARGIN.left, ...widths);
    const span = width - this.#left - MARGIN.right;
    this.#pixelsPerSecond = (span * rate) / frames;

    const rows = intervals.map(([link, own], row) => {
      const colour = solids.find((solid) => solid.link === link)?.colour ?? [128, 128, 128];
      const bars = own.map(([first, last]) => {
        const [start, end] = [this.#x(first / rate), this.#x((last + 1) / rate)];
        return `M${start} 3H${end}V${ROW - 3}H${start}z`;
      });
      const share = own.reduce((sum, [first, last]) => sum + last + 1 - first, 0) / frames;
      return svg(
        "g",
        { transform: `translate(0 ${row * ROW})` },
        svg("rect", { class: "track", x: this.#left, y: 3, width: span, height: ROW - 6 }),
        svg("path", { d: bars.join(""), fill: this.#names ? "var(--accent)" : css(colour) }),
        svg("text", { y: 14 }, this.#names?.[link] ?? `part ${link}`),
        svg("text", { x: width, y: 14, "text-anchor": "end" }, `${Math.round(100 * share)}%`),
      );
    });
    const height = rows.length * ROW;
    const labels = ticks(motion.duration, span / 60)
      .filter((time) => time <= motion.duration)
      .map((time) => {
        const place = { x: this.#x(time), y: height + 16, "text-anchor": "middle" };
        return svg("text", place, `${number(time)} s`);
      });
    this.#cursor.setAttribute("y2", String(height));
    this.#plot.setAttribute("height", String(height + MARGIN.bottom));
    fill(this.#plot, ...rows, ...labels, this.#cursor);
  }
}
