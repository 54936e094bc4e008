// Charts over generations. They are laid out in the page, so that text keeps its size on a phone.

import { fill, html, number, onWidth, svg } from "sphyl/dom.js";

/** @typedef {{name: string, colour: string, values: number[], note?: string}} Series */
/** @typedef {{generation: number, values: Record<string, number | undefined>}} Row By series. */
/**
 * @typedef {object} ChartData
 * @property {number[]} generations
 * @property {Series[]} series
 * @property {boolean} [stacked] Areas on top of each other, rather than lines.
 * @property {boolean} [shares] Values are shown as percentages.
 */

const HEIGHT = 200;
const MARGIN = { left: 42, right: 20, top: 10, bottom: 24 };

/**
 * Round values from 0, about `count` steps apart in all, of which the last is `top` or more.
 * @param {number} top
 * @param {number} count
 * @param {number} [leastStep]
 */
export function ticks(top, count, leastStep = 0) {
  const rough = (top > 0 ? top : 1) / Math.max(count, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(leastStep, power * ([1, 2, 5].find((m) => m * power >= rough) ?? 10));
  return Array.from({ length: Math.max(Math.ceil(top / step - 1e-9), 1) + 1 }, (_, i) => i * step);
}

/**
 * Round values that span 0 and all of these.
 * @param {number[]} values
 */
function levelsAround(values) {
  const [bottom, top] = [Math.min(0, ...values), Math.max(0, ...values)];
  const step = ticks(top - bottom, 5)[1];
  const [first, last] = [Math.floor(bottom / step + 1e-9), Math.ceil(top / step - 1e-9)];
  return Array.from({ length: Math.max(last - first, 1) + 1 }, (_, i) => (first + i) * step);
}

/** Its legend reads out the generation that is pointed at, tapped, or reached by the arrow keys. */
export class Chart {
  /** @type {ChartData} */
  #data = { generations: [], series: [] };
  #width = 0;
  /** @type {number?} The generation being read. */
  #generation = null;
  /** @type {Row?} What the legend shows while none is being read. */
  #marked = null;
  #plot;
  #cursor = svg("line", { class: "cursor", y1: MARGIN.top, y2: HEIGHT - MARGIN.bottom });
  #legend = html("ul", { class: "legend" });

  #unit;

  /**
   * @param {string} label
   * @param {string} unit What it calls a generation: in a pond, they are seconds.
   */
  constructor(label, unit = "Generation") {
    this.#unit = unit;
    this.#plot = svg("svg", { height: HEIGHT, tabindex: 0, role: "img", "aria-label": label });
    this.element = html("div", { class: "chart" }, this.#plot, this.#legend);
    onWidth(this.element, (width) => {
      this.#width = width;
      this.#draw();
    });
    const point = (/** @type {PointerEvent} */ event) => {
      const x = event.clientX - this.#plot.getBoundingClientRect().left;
      this.read((this.#lastGeneration * (x - MARGIN.left)) / (this.#width - MARGIN.left - MARGIN.right));
    };
    this.#plot.addEventListener("pointerdown", point);
    this.#plot.addEventListener("pointermove", point);
    this.#plot.addEventListener("keydown", ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const from = this.#nearest(this.#generation ?? this.#marked?.generation ?? this.#lastGeneration);
      if (step) this.read(this.#data.generations[from + step] ?? this.#data.generations[from]);
    });
    // A finger leaves as soon as it is lifted, and what it tapped should stay.
    this.#plot.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType === "mouse") this.read(null);
    });
    this.#plot.addEventListener("blur", () => this.read(null));
  }

  /** @param {ChartData} data */
  show(data) {
    this.#data = data;
    this.#draw();
  }

  /** @param {Row} row */
  mark(row) {
    this.#marked = row;
    this.read(this.#generation);
  }

  get #lastGeneration() {
    return Math.max(this.#data.generations.at(-1) ?? 0, 1);
  }

  /** @param {number} generation */
  #x(generation) {
    const span = this.#width - MARGIN.left - MARGIN.right;
    return MARGIN.left + (span * generation) / this.#lastGeneration;
  }

  /** @param {number} value */
  #text(value) {
    return this.#data.shares ? `${number(Math.round(1000 * value) / 10)}%` : number(value);
  }

  #draw() {
    if (this.#width === 0) return;
    const { generations, series, stacked } = this.#data;
    let floor = generations.map(() => 0);
    const bands = series.map(({ values, colour }) => {
      const band = { colour, low: floor, high: values.map((value, i) => floor[i] + value) };
      if (stacked) floor = band.high;
      return band;
    });
    const levels = levelsAround(bands.flatMap((band) => band.high));
    const span = HEIGHT - MARGIN.top - MARGIN.bottom;
    /** @type {(value: number) => number} */
    const y = (value) => MARGIN.top + span * (1 - (value - levels[0]) / (levels[levels.length - 1] - levels[0]));
    /** @type {(values: number[]) => string[]} */
    const points = (values) => values.map((value, i) => `${this.#x(generations[i])},${y(value)}`);

    const grid = levels.flatMap((level) => {
      const [x1, x2] = [MARGIN.left, this.#width - MARGIN.right];
      return [
        svg("line", { class: "grid", x1, x2, y1: y(level), y2: y(level) }),
        svg("text", { x: x1 - 6, y: y(level) + 4, "text-anchor": "end" }, this.#text(level)),
      ];
    });
    const labels = ticks(this.#lastGeneration, this.#width / 70, 1)
      .filter((generation) => generation <= this.#lastGeneration)
      .map((generation) => {
        const place = { x: this.#x(generation), y: HEIGHT - 6, "text-anchor": "middle" };
        return svg("text", place, number(generation));
      });
    const marks = bands.map(({ colour, low, high }) => {
      // A path that starts by standing still shows as a dot when there is only one generation.
      const line = [...points(high).slice(0, 1), ...points(high)];
      const area = [...line, ...points(low).reverse()];
      return stacked
        ? svg("polygon", { class: "area", points: area.join(" "), fill: colour })
        : svg("polyline", { class: "curve", points: line.join(" "), stroke: colour });
    });
    fill(this.#plot, ...grid, ...labels, ...marks.reverse(), this.#cursor);
    this.read(this.#generation);
  }

  /**
   * The index of the charted generation that is nearest.
   * @param {number} generation
   */
  #nearest(generation) {
    const gaps = this.#data.generations.map((own) => Math.abs(own - generation));
    return gaps.indexOf(Math.min(...gaps));
  }

  /**
   * @param {number} generation
   * @returns {Row}
   */
  #rowNear(generation) {
    const index = this.#nearest(generation);
    const values = Object.fromEntries(this.#data.series.map(({ name, values }) => [name, values[index]]));
    return { generation: this.#data.generations[index], values };
  }

  /** @param {number?} generation With none, the marked row, or else the last. */
  read(generation) {
    this.#generation = generation;
    const { generations, series } = this.#data;
    if (generations.length === 0) return;
    const chosen = generation === null ? this.#marked : this.#rowNear(generation);
    const row = chosen ?? this.#rowNear(this.#lastGeneration);

    for (const end of ["x1", "x2"]) this.#cursor.setAttribute(end, String(this.#x(row.generation)));
    this.#cursor.style.display = chosen ? "" : "none";
    const entries = series.map(({ name, colour, note }) => {
      const swatch = html("i", { style: `background: ${colour}` });
      const value = !chosen && note ? note : this.#text(row.values[name] ?? 0);
      return html("li", {}, swatch, name, html("b", {}, value));
    });
    const totals = !chosen && series.some(({ note }) => note);
    const when = totals ? "In all" : `${this.#unit} ${number(row.generation)}`;
    fill(this.#legend, html("li", { class: "when" }, when), ...entries);
  }
}
