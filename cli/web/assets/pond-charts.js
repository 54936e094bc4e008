// The charts that are made from a pond's stats.csv.
import { Chart } from "sphyl/chart.js";
import { figure, html } from "sphyl/dom.js";
import { BLUE, GREEN, lines, ORANGE } from "sphyl/history.js";

/** @import { ChartData } from "sphyl/chart.js" */
/** @typedef {Overview["history"]} History */

const KIND = "kind_";
const KIND_COLOURS = [BLUE, "#8a6fd1", ORANGE, "#d1495b", GREEN, "#c9a227", "#7d8896", "#e07bb0"];

/**
 * The kinds that ever lived.
 * @param {History} history
 */
function kinds(history) {
  const columns = Object.keys(history).filter((column) => column.startsWith(KIND));
  const all = columns.map((column, i) => {
    return { name: column.slice(KIND.length), colour: KIND_COLOURS[i % KIND_COLOURS.length], values: history[column] };
  });
  return all.filter(({ values }) => values.some(Boolean));
}

/** @type {{title: string, text: string, data: (of: History) => Omit<ChartData, "generations">}[]} */
const CHARTS = [
  {
    title: "Population and food",
    text: "The swimmers that are alive, and the bits of food that are left.",
    data: (of) => ({ series: lines(of, [["population", "swimmers", BLUE], ["food", "food", GREEN]]) }),
  },
  {
    title: "Speed toward goals",
    text: "How fast the living near their food or their mates, in m/s. Nothing scores it.",
    data: (of) => ({ series: lines(of, [["mean_speed", "mean", ORANGE]]) }),
  },
  {
    title: "Kinds",
    text: "The swimmers of each body plan and gait.",
    data: (of) => ({ series: kinds(of), stacked: true }),
  },
  {
    title: "Bodies",
    text: "Their mean length, and their approach for each kilojoule of work.",
    data: (of) => ({ series: lines(of, [["mean_length", "length, m", BLUE], ["efficiency", "m/kJ", GREEN]]) }),
  },
];

export class PondCharts {
  #charts = CHARTS.map(({ title }) => new Chart(`${title} over time`, "Second"));
  element = html(
    "div",
    { class: "pair" },
    ...CHARTS.map(({ title, text }, i) => figure(title, text, this.#charts[i].element)),
  );

  /** @param {History} history */
  show(history) {
    const generations = history.time ?? [];
    this.#charts.forEach((chart, i) => chart.show({ generations, ...CHARTS[i].data(history) }));
  }
}
