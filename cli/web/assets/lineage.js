// The champion's ancestry, from its first random ancestor on.

import { counted, fill, html, number } from "sphyl/dom.js";

/** @typedef {(ancestor: Replay?) => void} Watch Plays an ancestor, or with none the champion. */

/** @type {Record<string, string | undefined>} */
const OPERATORS = {
  random: "Drawn at random",
  founder: "From the run's founders",
  copy: "A copy of its parent",
  crossover: "A crossover of two parents",
  graft: "A graft of two parents",
};

/**
 * @param {Lineage} lineage
 * @param {Ancestor} ancestor
 */
function howMade({ portraits }, { operator, mutations, child, parents }) {
  const mutated = mutations > 0 ? `, with ${counted(mutations, "mutation")}` : "";
  const [before, after] = [parents[0], child].map((one) => one && portraits[one.id]?.parts);
  const grew = before && after && before !== after ? ` From ${before} parts to ${after}.` : "";
  return `${OPERATORS[operator] ?? operator}${mutated}.${grew}`;
}

/**
 * The fitness that it gained on the fitter of its parents.
 * @param {Ancestor} ancestor
 */
function gain({ child, parents }) {
  if (parents.length === 0) return null;
  const change = child.fitness - Math.max(...parents.map((parent) => parent.fitness));
  if (change === 0) return html("span", { class: "pill" }, "no change");
  const [sign, tone] = change > 0 ? ["+", "good"] : ["−", "bad"];
  return html("span", { class: `pill ${tone}` }, sign + number(Math.abs(change)));
}

/**
 * @param {Lineage} lineage
 * @param {Relative} relative
 */
function picture({ portraits }, { id }) {
  const portrait = portraits[id];
  if (!portrait) return html("div", { class: "picture" }, "no body");
  const alt = `A creature of ${counted(portrait.parts, "part")}`;
  return html("img", { class: "picture", src: `data:image/png;base64,${portrait.png}`, alt });
}

/**
 * @param {Lineage} lineage
 * @param {Ancestor} ancestor
 * @param {Watch?} watch
 */
function card(lineage, ancestor, watch) {
  const { generation, child, parents, place, replay } = ancestor;
  const isChampion = place === lineage.length - 1 && !lineage.cut_short;
  const watchButton = replay && watch && html("button", { class: "watch" }, "▶ Watch");
  if (watchButton) {
    watchButton.setAttribute("aria-label", `Watch the ancestor from generation ${generation}`);
    watchButton.addEventListener("click", () => watch(isChampion ? null : replay));
  }
  const family = parents.map((parent, i) => {
    const fitness = html("b", {}, number(parent.fitness));
    const text = html("span", {}, i === 0 ? "parent" : "mate", fitness);
    return html("div", {}, picture(lineage, parent), text);
  });
  const order = isChampion ? "the champion" : `${place + 1} of ${number(lineage.length)}`;
  return html(
    "li",
    { class: "card" },
    html("div", { class: "portrait" }, picture(lineage, child), watchButton),
    html("h3", {}, `Generation ${number(generation)}`, html("small", {}, order)),
    html("p", { class: "score" }, "Fitness", html("b", {}, number(child.fitness)), gain(ancestor)),
    html("p", {}, howMade(lineage, ancestor)),
    html("div", { class: "parents" }, ...family),
  );
}

/**
 * @param {Lineage} lineage
 * @param {Watch?} watch If there is a player.
 */
export function lineageElement(lineage, watch) {
  const { chapters: ancestors, length } = lineage;
  const turningPoints = ancestors.filter((ancestor) => ancestor.turning_point);
  const list = html("ol", { class: "cards" });
  const lead = html("span");
  const toggle = turningPoints.length < ancestors.length ? html("button") : null;
  let shown = turningPoints;

  function render() {
    const which = shown.length < length ? ` These ${shown.length} mattered most.` : "";
    const line = `The champion's line of first parents has ${counted(length, "creature")}.`;
    fill(lead, `${line}${which} Gains are on the fitter parent.`);
    fill(list, ...shown.map((ancestor) => card(lineage, ancestor, watch)));
    const more = `Show ${ancestors.length === length ? "all " : ""}${ancestors.length}`;
    if (toggle) fill(toggle, shown === ancestors ? "Show fewer" : more);
  }
  toggle?.addEventListener("click", () => {
    shown = shown === ancestors ? turningPoints : ancestors;
    render();
  });
  render();
  return html("div", {}, html("p", { class: "lead" }, lead, toggle), list);
}
