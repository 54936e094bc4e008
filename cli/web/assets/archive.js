// The map of a MAP-Elites archive: a cell for each elite, coloured by its fitness.

import { counted, figure, fill, html, number, onWidth, svg } from "sphyl/dom.js";
import { clamp } from "sphyl/maths.js";

const MARGIN = { left: 62, right: 14, top: 8, bottom: 42 };
/** The least room for a label along each axis, in pixels. */
const LABEL_ROOM = [48, 22];
/** Colours from no fitness to the best. They grow steadily lighter. */
const RAMP = ["#27305f", "#23708f", "#3aa981", "#f2dc5d"];
/** @type {Record<string, number[] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };

/** @param {number} share Of the best fitness. */
function colour(share) {
  const along = clamp(share, 0, 1) * (RAMP.length - 1);
  const step = Math.min(Math.floor(along), RAMP.length - 2);
  return `color-mix(in srgb, ${RAMP[step + 1]} ${100 * (along - step)}%, ${RAMP[step]})`;
}

/**
 * The columns or rows for one measure: how many, which an elite is in, and where labels go, in cells.
 * @param {Elite[]} elites
 * @param {number} axis
 */
function layOutAxis(elites, axis) {
  const cellWidth = elites[0].cell[axis][1] - elites[0].cell[axis][0];
  const isCount = elites.every(({ place }) => Number.isInteger(place[axis]));
  // Cells narrower than 1 leave gaps between counts, so each count gets a cell of its own. A count
  // beyond a fixed range is in an end cell, and is drawn at the nearest count.
  const byCount = isCount && cellWidth <= 1;
  /** @param {Elite} elite */
  const start = ({ place, cell }) => {
    const [from, to] = cell[axis];
    return byCount ? clamp(place[axis], Math.ceil(to) - 1, Math.ceil(from)) : from;
  };
  const [width, starts] = [byCount ? 1 : cellWidth, elites.map(start)];
  const least = starts.reduce((a, b) => Math.min(a, b));
  const indices = starts.map((from) => Math.round((from - least) / width) || 0);
  const cells = clamp(indices.reduce((a, b) => Math.max(a, b)) + 1, 1, 1000);
  const edge = (/** @type {number} */ i) => least + i * width;
  /** @param {number} i */
  const counts = (i) => [...new Set([Math.ceil(edge(i)), Math.ceil(edge(i + 1)) - 1])].map(number).join("–");
  const labels = isCount
    ? Array.from({ length: cells }, (_, i) => ({ at: i + 0.5, text: counts(i) }))
    : Array.from({ length: cells + 1 }, (_, i) => ({ at: i, text: number(edge(i)) }));
  return { cells, indices, labels };
}

/** Its legend reads out the cell under the pointer, or the one that the arrow keys reach. */
export class ArchiveMap {
  /** @type {Archive} */
  #archive = { measures: [], elites: [] };
  #width = 0;
  /** @type {{elite: Elite, at: number[], box: Record<string, number>}[]} */
  #cells = [];
  /** The id of the elite being read. */
  #chosen = -1;
  /** @type {Elite?} The one under a pointer that is down. */
  #pressed = null;
  #plot = svg("svg", { tabindex: 0, role: "img", "aria-label": "The map. Arrow keys read cells." });
  #outline = svg("rect", { class: "chosen" });
  #key = html("ul", { class: "legend" });
  #watch;

  /** @param {((elite: Elite) => void)?} watch Plays an elite, if the page can. */
  constructor(watch) {
    this.#watch = watch;
    this.#plot.classList.toggle("playable", watch !== null);
    const text = `The fittest creature of each cell.${watch ? " Click one to watch it." : ""}`;
    const body = html("div", { class: "archive" }, this.#plot, this.#key);
    this.element = figure("Map of elites", text, body);
    onWidth(body, (width) => {
      this.#width = width;
      this.#draw();
    });
    this.#plot.addEventListener("keydown", (event) => this.#onKey(event));
    this.#plot.addEventListener("pointerup", () => this.#pressed && watch?.(this.#pressed));
    this.#plot.addEventListener("lostpointercapture", () => (this.#pressed = null));
  }

  /** @param {Archive} archive It must have an elite. */
  show(archive) {
    this.#archive = archive;
    this.#draw();
  }

  get #current() {
    return this.#cells.find(({ elite }) => elite.id === this.#chosen) ?? this.#cells[0];
  }

  /**
   * A live map may be redrawn before the pointer is lifted, and a cell that has gone gets no click.
   * So the plot takes the pointer, and plays the elite that was pressed.
   * @param {Elite} elite
   * @param {PointerEvent} event
   */
  #press(elite, event) {
    if (event.button !== 0) return;
    this.#pressed = elite;
    this.#plot.setPointerCapture(event.pointerId);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { elite, at } = this.#current;
    if (event.key === "Enter") this.#watch?.(elite);
    const way = ARROWS[event.key];
    if (!way) return;
    event.preventDefault();
    // The nearest filled cell that way, with a step aside counting as several ahead.
    const reached = this.#cells.map((cell) => {
      const [dx, dy] = [cell.at[0] - at[0], cell.at[1] - at[1]];
      const ahead = dx * way[0] + dy * way[1];
      return { cell, ahead, cost: ahead + 3 * Math.abs(dx * way[1] - dy * way[0]) };
    });
    const [next] = reached.filter(({ ahead }) => ahead > 0).sort((a, b) => a.cost - b.cost);
    if (next) this.#read(next.cell.elite.id);
  }

  #draw() {
    const { measures, elites } = this.#archive;
    if (this.#width === 0 || elites.length === 0) return;
    const height = clamp(0.6 * this.#width, 280, 460);
    const [left, bottom] = [MARGIN.left, height - MARGIN.bottom];
    const spans = [this.#width - left - MARGIN.right, bottom - MARGIN.top];
    const axes = [0, 1].map((axis) => layOutAxis(elites, axis));
    const [wide, high] = axes.map(({ cells }, axis) => spans[axis] / cells);

    this.#cells = elites.map((elite, i) => {
      const at = axes.map(({ indices }) => indices[i]);
      const [x, y] = [left + at[0] * wide, bottom - (at[1] + 1) * high];
      return { elite, at, box: { x, y, width: wide, height: high } };
    });
    const marks = this.#cells.flatMap(({ elite, box }) => {
      const share = elite.fitness / elites[0].fitness;
      const cell = svg("rect", { class: "cell", ...box, style: `fill: ${colour(share)}` });
      cell.addEventListener("pointerenter", () => this.#read(elite.id));
      cell.addEventListener("pointerdown", (event) => this.#press(elite, event));
      const style = `fill: ${share > 0.55 ? "#10151c" : "#fff"}`;
      const middle = { class: "score", x: box.x + wide / 2, y: box.y + high / 2 + 4, style };
      const score = elite.fitness < 10 ? elite.fitness.toFixed(2) : number(elite.fitness);
      return [cell, wide > 36 && high > 16 && svg("text", middle, score)];
    });
    const labels = axes.flatMap(({ cells, labels }, axis) => {
      const stride = Math.ceil((LABEL_ROOM[axis] * cells) / spans[axis]);
      return labels.filter((_, i) => i % stride === 0).map(({ at, text }) => {
        const place =
          axis === 0
            ? { x: left + at * wide, y: bottom + 16, "text-anchor": "middle" }
            : { x: left - 6, y: bottom - at * high + 4, "text-anchor": "end" };
        return svg("text", { class: `tick-${"xy"[axis]}`, ...place }, text);
      });
    });
    const titles = [
      `translate(${left + spans[0] / 2} ${height - 4})`,
      `translate(12 ${bottom - spans[1] / 2}) rotate(-90)`,
    ].map((transform, axis) => svg("text", { transform, "text-anchor": "middle" }, measures[axis]));
    const field = { class: "track", x: left, y: MARGIN.top, width: spans[0], height: spans[1] };
    this.#plot.setAttribute("height", String(height));
    fill(this.#plot, svg("rect", field), ...marks, ...labels, ...titles, this.#outline);
    this.#read(this.#chosen);
  }

  /** @param {number} id */
  #read(id) {
    this.#chosen = id;
    const { measures, elites } = this.#archive;
    const { elite, box } = this.#current;
    for (const [name, value] of Object.entries(box)) this.#outline.setAttribute(name, `${value}`);
    const ramp = html("i", { style: `background: linear-gradient(to right, ${RAMP.join(", ")})` });
    /** @type {(name: string, value: number) => HTMLElement} */
    const entry = (name, value) => html("li", {}, name, html("b", {}, number(value)));
    const filled = `${counted(elites.length, "cell")}, fitness 0`;
    fill(
      this.#key,
      html("li", { class: "when" }, filled, ramp, number(elites[0].fitness)),
      entry(elite.confirmed ? "confirmed fitness" : "unconfirmed fitness", elite.fitness),
      ...measures.map((name, axis) => entry(name, elite.place[axis])),
      entry("born in generation", elite.generation),
      html("li", { class: "when" }, `archive/elite-${elite.id}.json`),
    );
  }
}
