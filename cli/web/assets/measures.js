// A chart of any one of the champion's measures over the generations.

import { Chart } from "sphyl/chart.js";
import { figure, fill, html } from "sphyl/dom.js";

const COLOUR = "#2f7fd6";

export class MeasureChart {
  /** @type {MeasureHistory} */
  #history = { generations: [], measures: {} };
  #chart = new Chart("The chosen measure of each generation's champion");
  #menu = html("select", { "aria-label": "Measure" });
  element = figure("The champion's measures", "Any one of them, in SI units.", this.#menu, this.#chart.element);

  constructor() {
    this.#menu.addEventListener("change", () => this.#draw());
  }

  /** @param {MeasureHistory} history */
  show(history) {
    this.#history = history;
    const names = Object.keys(history.measures);
    const chosen = [this.#menu.value, "speed", ...names].find((name) => names.includes(name));
    if (names.join() !== [...this.#menu.options].map(({ value }) => value).join()) {
      fill(this.#menu, ...names.map((name) => html("option", {}, name)));
    }
    this.#menu.value = chosen ?? "";
    this.#draw();
  }

  #draw() {
    const [name, { generations, measures }] = [this.#menu.value, this.#history];
    if (name) this.#chart.show({ generations, series: [{ name, colour: COLOUR, values: measures[name] }] });
  }
}
