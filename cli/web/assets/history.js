// The charts that are made from stats.csv, beside that of the champion's measures.

import { Chart } from "sphyl/chart.js";
import { figure, html, number } from "sphyl/dom.js";
import { MeasureChart } from "sphyl/measures.js";

/** @import { ChartData, Series } from "sphyl/chart.js" */
/** @typedef {Overview["history"]} History */

export const [BLUE, ORANGE, GREEN] = ["#2f7fd6", "#e58a2e", "#2a9d7c"];
const REASON_COLOURS = ["#d1495b", "#8a6fd1", BLUE, ORANGE, GREEN, "#c9a227", "#7d8896"];

/**
 * Lines for those of the columns that the file has.
 * @param {History} history
 * @param {[column: string, name: string, colour: string][]} wanted
 * @returns {Series[]}
 */
export function lines(history, wanted) {
  const present = wanted.filter(([column]) => column in history);
  return present.map(([column, name, colour]) => ({ name, colour, values: history[column] }));
}

/**
 * The share of births that each reason cost, from the running totals.
 * @param {History} history
 * @returns {Series[]}
 */
function losses(history) {
  const rejections = Object.keys(history).filter((column) => column.startsWith("rejected_"));
  /** @type {(column: string, row: number) => number} */
  const added = (column, row) => (history[column]?.[row] ?? 0) - (history[column]?.[row - 1] ?? 0);
  const births = history.generation.map((_, row) =>
    ["evaluations", "reused", ...rejections].reduce((sum, column) => sum + added(column, row), 0),
  );
  return ["unstable", ...rejections].flatMap((column, i) => {
    const total = history[column]?.at(-1);
    if (!total) return [];
    const name = column.replace("rejected_", "").replaceAll("_", " ");
    const values = births.map((count, row) => added(column, row) / (count || 1));
    const colour = REASON_COLOURS[i % REASON_COLOURS.length];
    return [{ name, colour, values, note: number(total) }];
  });
}

/** @typedef {(of: History) => Omit<ChartData, "generations">} Extractor */
/** @type {{title: string, text: string, data: Extractor}[]} */
const CHARTS = [
  {
    title: "Fitness",
    text: "The mean counts rejected and unstable creatures as 0.",
    data: (of) => ({ series: lines(of, [["best", "champion", BLUE], ["mean", "mean", ORANGE]]) }),
  },
  {
    title: "Body size",
    text: "The number of parts.",
    data: (of) => ({
      series: lines(of, [["best_parts", "champion", BLUE], ["mean_parts", "mean", ORANGE]]),
    }),
  },
  {
    title: "Diversity",
    text: "The chance that two creatures, drawn at random, differ in body plan.",
    data: (of) => ({ series: lines(of, [["diversity", "diversity", GREEN]]), shares: true }),
  },
  {
    title: "Rejections",
    text: "The share of births that were not worth a trial, or blew up in one.",
    data: (of) => ({ series: losses(of), shares: true, stacked: true }),
  },
];

export class HistoryCharts {
  #charts = CHARTS.map(({ title }) => new Chart(`${title} in each generation`));
  measures = new MeasureChart();
  element = html(
    "div",
    { class: "pair" },
    ...CHARTS.map(({ title, text }, i) => figure(title, text, this.#charts[i].element)),
    this.measures.element,
  );

  /** @param {History} history */
  show(history) {
    const generations = history.generation;
    this.#charts.forEach((chart, i) => chart.show({ generations, ...CHARTS[i].data(history) }));
  }

  /** @param {History} rows The generation to mark, after the one before it. */
  mark(rows) {
    const generation = rows.generation?.at(-1);
    if (generation === undefined) return;
    this.#charts.forEach((chart, i) => {
      const values = CHARTS[i].data(rows).series.map(({ name, values }) => [name, values.at(-1)]);
      chart.mark({ generation, values: Object.fromEntries(values) });
    });
  }

  stopReading() {
    for (const chart of this.#charts) chart.read(null);
  }
}
