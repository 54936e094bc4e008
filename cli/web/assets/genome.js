// A genome as a graph: genes in a column, with connections down the right and back up the left.

import { counted, css, figure, number, scroller, svg } from "sphyl/dom.js";

const BOX = { width: 216, height: 62, pitch: 82 };
/** The room for the innermost arc, and for each further one. */
const ARC = { first: 18, further: 12 };

/** @param {Gene["connections"][number]} connection */
function arcLabel({ scale, reflection, terminal_only }) {
  const mirror = typeof reflection === "string" ? { paired: "pair", mirrored: "mirror" }[reflection] : `ring of ${reflection.ring}`;
  return [mirror, terminal_only && "tip", `×${scale.toFixed(2)}`].filter(Boolean).join(" ");
}

/**
 * @param {Gene} gene
 * @param {number} index
 */
function box(gene, index) {
  const size = gene.size.map((metres) => Math.round(100 * metres)).join("×");
  const title = `Gene ${index} · ${counted(gene.parts, "part")}`;
  const repeats = gene.recursion_limit > 1 ? ` · up to ${gene.recursion_limit} deep` : "";
  return svg(
    "g",
    { transform: `translate(0 ${index * BOX.pitch})`, class: gene.parts > 0 ? "" : "dimmed" },
    svg("rect", { class: "node", width: BOX.width, height: BOX.height, rx: 8 }),
    svg("rect", { x: 8, y: 8, width: 8, height: BOX.height - 16, rx: 4, fill: css(gene.colour) }),
    svg("text", { class: "strong", x: 24, y: 19 }, title),
    svg("text", { x: 24, y: 36 }, `${gene.joint} joint · ${size} cm`),
    svg("text", { x: 24, y: 52 }, counted(gene.neurons, "neuron") + repeats),
  );
}

/**
 * The connections on one side. Longer ones swing wider, and each end has its own place on its box.
 * @param {Gene[]} genes
 * @param {1 | -1} side 1 is the right.
 */
function arcs(genes, side) {
  const all = genes.flatMap((gene, from) => gene.connections.map((to) => ({ from, ...to })));
  const own = all.filter(({ from, target }) => (side === 1) === target >= from);
  own.sort((a, b) => Math.abs(a.target - a.from) - Math.abs(b.target - b.from));
  const ends = own.flatMap(({ from, target }) => [from, target]);
  /** @type {(end: number) => number} */
  const y = (end) => {
    const fellows = ends.flatMap((gene, i) => (gene === ends[end] ? [i] : []));
    return ends[end] * BOX.pitch + (BOX.height * (fellows.indexOf(end) + 0.5)) / fellows.length;
  };

  const edge = side === 1 ? BOX.width : 0;
  const widest = ARC.first + ARC.further * (own.length - 1);
  const elements = own.map((connection, i) => {
    const [start, end] = [y(2 * i), y(2 * i + 1)];
    const lane = edge + side * (ARC.first + ARC.further * i);
    const bend = Math.sign(end - start) * Math.min(8, Math.abs(end - start) / 2);
    const corner = lane - side * Math.abs(bend);
    const path =
      `M${edge} ${start}H${corner}Q${lane} ${start} ${lane} ${start + bend}` +
      `V${end - bend}Q${lane} ${end} ${corner} ${end}H${edge + side * 6}`;
    const label = { x: edge + side * (widest + 6), y: start + 4 + bend / 2 };
    const anchor = side === 1 ? "start" : "end";
    const colour = css(genes[connection.from].colour);
    return svg(
      "g",
      {},
      svg("path", { class: "wire", d: path, stroke: colour, "stroke-width": 2 }),
      svg("path", { d: `M${edge} ${end}l${side * 8} -4v8z`, fill: colour }),
      svg("text", { ...label, "text-anchor": anchor }, arcLabel(connection)),
    );
  });
  const label = Math.max(0, ...own.map((connection) => 6.5 * arcLabel(connection).length));
  return { elements, room: own.length > 0 ? widest + 8 + label : 1 };
}

/** @param {GenomeGraph} genome */
export function genomeFigure({ genes, central_neurons, tempo, symmetry }) {
  const [left, right] = [arcs(genes, -1), arcs(genes, 1)];
  const width = left.room + BOX.width + right.room;
  const height = (genes.length - 1) * BOX.pitch + BOX.height + 2;
  const graph = svg(
    "svg",
    {
      class: "graph",
      viewBox: `${-left.room} -1 ${width} ${height}`,
      style: `max-width: ${1.15 * width}px; min-width: ${0.75 * width}px`,
    },
    ...left.elements,
    ...right.elements,
    ...genes.map(box),
  );
  const explanation =
    "Growth starts at gene 0, and each arrow grows a scaled child. " +
    `Symmetry: ${symmetry}. Tempo: ${number(tempo)} Hz. ` +
    `${counted(central_neurons, "central neuron")}.`;
  return figure("Genome", explanation, scroller("The genome's graph", graph));
}
