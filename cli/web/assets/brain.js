// A grown brain as a graph. Signals flow from left to right, and end at the motors.

import { counted, css, figure, number, scroller, svg } from "sphyl/dom.js";

const BOX = { width: 124, height: 22 };
const PITCH = { x: 160, y: 28 };

/**
 * Puts each unit as many columns before the motors as its shortest way to one, and as near as
 * there is room to the level of the units that read it.
 * @param {Unit[]} units
 */
function layOut(units) {
  /** @type {Map<number, {depth: number, row: number}>} */
  const places = new Map();
  let column = units.flatMap(({ kind }, unit) => (kind === "motor" ? [{ unit, wish: 0 }] : []));
  for (let depth = 0; column.length > 0; depth++) {
    let row = -1;
    for (const { unit, wish } of column.sort((a, b) => a.wish - b.wish)) {
      row = Math.max(row + 1, wish);
      places.set(unit, { depth, row });
    }
    /** @type {Map<number, number[]>} */
    const readers = new Map();
    for (const { unit } of column) {
      for (const { from } of units[unit].inputs) {
        if (from === null || places.has(from)) continue;
        readers.set(from, [...(readers.get(from) ?? []), places.get(unit)?.row ?? 0]);
      }
    }
    column = [...readers].map(([unit, rows]) => {
      return { unit, wish: rows.reduce((sum, level) => sum + level) / rows.length };
    });
  }
  const columns = Math.max(0, ...[...places.values()].map(({ depth }) => depth)) + 1;
  return new Map(
    [...places].map(([unit, { depth, row }]) => {
      return [unit, { x: (columns - 1 - depth) * PITCH.x, y: row * PITCH.y }];
    }),
  );
}

/**
 * @param {{x: number, y: number}} from
 * @param {{x: number, y: number}} to
 * @param {number} weight
 */
function wire(from, to, weight) {
  const [x0, y0, x1, y1] = [from.x + BOX.width, from.y, to.x, to.y];
  // Feedback loops out of its source and back into its reader, arching over both.
  const [pull, arch] = x1 > x0 ? [(x1 - x0) / 2, 0] : [60, 24];
  return svg("path", {
    class: `wire ${weight < 0 ? "negative" : "positive"}`,
    d: `M${x0} ${y0}C${x0 + pull} ${y0 - arch} ${x1 - pull} ${y1 - arch} ${x1} ${y1}`,
    transform: `translate(0 ${BOX.height / 2})`,
    "stroke-width": Math.min(0.8 + Math.abs(weight), 3),
  });
}

/**
 * @param {Unit} unit
 * @param {Unit[]} units
 */
function description({ label, link, inputs }, units) {
  const terms = inputs.map(({ from, weight }) =>
    from === null ? number(weight) : `${number(weight)} × ${units[from].label}`,
  );
  const home = link === null ? "Central" : `Part ${link}`;
  return `${home}: ${label}${terms.length > 0 ? ` (${terms.join(", ")})` : ""}`;
}

/**
 * @param {Unit[]} units
 * @param {Colour[]} colours Of the links.
 */
export function brainFigure(units, colours) {
  const places = layOut(units);
  const wires = [...places].flatMap(([unit, place]) =>
    units[unit].inputs.map(({ from, weight }) => {
      const source = from === null ? undefined : places.get(from);
      return source && wire(source, place, weight);
    }),
  );
  const boxes = [...places].map(([index, { x, y }]) => {
    const { kind, label, link, inputs } = units[index];
    const idle = kind === "motor" && inputs.every(({ from }) => from === null);
    const rx = kind === "neuron" ? BOX.height / 2 : 3;
    return svg(
      "g",
      { transform: `translate(${x} ${y})`, class: idle ? "dimmed" : "" },
      svg("title", {}, description(units[index], units)),
      svg("rect", { class: `node ${kind}`, ...BOX, rx }),
      svg("circle", { cx: 11, cy: 11, r: 8, fill: link === null ? "#b4bcc6" : css(colours[link]) }),
      svg("text", { class: "badge", x: 11, y: 14.5 }, link === null ? "c" : String(link)),
      svg("text", { x: 24, y: 15 }, label),
    );
  });
  const width = Math.max(0, ...[...places.values()].map(({ x }) => x)) + BOX.width + 32;
  const height = Math.max(0, ...[...places.values()].map(({ y }) => y)) + BOX.height + 14;
  const style = `max-width: ${width}px; min-width: ${0.8 * width}px`;
  const attributes = { class: "graph", viewBox: `-16 -12 ${width} ${height}`, style };
  const counts = ["sensor", "neuron", "motor"].map((kind) =>
    counted(units.filter((unit) => unit.kind === kind).length, kind),
  );
  const explanation =
    `${counts.join(", ")}. Signals flow to the right; red wires invert them. ` +
    "A dot names the part, or c for central. Faint motors get a constant.";
  const graph = svg("svg", attributes, ...wires, ...boxes);
  return figure("Brain", explanation, scroller("The brain's graph", graph));
}
