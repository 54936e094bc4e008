// One of the six places on the breeding page: a moving picture to click, and what can be done with it.

import { Camera } from "sphyl/camera.js";
import { counted, fill, html } from "sphyl/dom.js";
import { Motion } from "sphyl/motion.js";
import { sceneAt } from "sphyl/scene.js";
import { detailAmongMany, NO_WEBGL, Screen } from "sphyl/screen.js";

/** @import { SwarmStream } from "sphyl/swarms.js" */
/** @typedef {Record<"pick" | "mate" | "genes" | "save", (place: number) => void>} Handlers */

const ROLES = {
  founder: "Founder",
  random: "Random",
  parent: "Parent",
  mutant: "Mutant",
  child: "Child",
  edited: "Edited",
};

/**
 * The `name = value` lines of a genome's text. A list gives a numbered name to each item.
 * @param {string} genes
 * @returns {[string, string][]}
 */
function parameters(genes) {
  return [...genes.matchAll(/^([\w ]+) = (.+)$/gm)].flatMap(([, name, value]) => {
    const items = value.split(", ");
    const stem = name === "genes" ? "g" : name.replace(/s$/, " ");
    return items.map((item, i) => /** @type {[string, string]} */ ([items[1] ? stem + (i + 1) : name, item]));
  });
}

/**
 * A card's parameters, each with its parent's value if that differs.
 * @param {Card} card
 * @param {Card?} parent
 */
function compared(card, parent) {
  const before = parameters(parent?.genes ?? "");
  return parameters(card.genes).map(([name, value], i) => {
    const differs = before[i]?.[0] === name && before[i][1] !== value;
    return { name, value, was: differs ? before[i][1] : null };
  });
}

/**
 * What a candidate is called on the page.
 * @param {Card} card
 */
export function cardTitle({ name, role }) {
  if (name === null) return ROLES[role];
  return role === "parent" ? `Parent: ${name}` : name;
}

/**
 * What a message calls it.
 * @param {Card} card
 * @param {number} place
 */
export function numberedTitle(card, place) {
  return `${place + 1} (${cardTitle(card)})`;
}

export class Candidate {
  /** @type {Motion?} */
  motion = null;
  #place;
  #screen;
  #camera = new Camera();
  #canvas = html("canvas");
  #aside = html("span", { class: "aside" });
  #title = html("b");
  #note = html("small");
  #mateButton;

  /**
   * @param {number} place
   * @param {boolean} isSwarm
   * @param {Handlers} handlers
   * @param {() => void} redraw
   */
  constructor(place, isSwarm, handlers, redraw) {
    this.#place = place;
    this.#screen = isSwarm ? null : new Screen(this.#canvas, redraw, detailAmongMany());
    const picture = this.#screen?.works === false ? html("span", {}, NO_WEBGL) : this.#canvas;
    const key = html("kbd", {}, String(place + 1));
    const view = html("span", { class: "view" }, picture);
    const attributes = { class: "pick", "aria-keyshortcuts": place + 1 };
    this.pickButton = html("button", attributes, view, this.#aside, key);
    this.pickButton.addEventListener("click", () => handlers.pick(place));
    // As in BoidsSB.
    this.pickButton.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      handlers.genes(place);
    });

    /** @type {(label: string, handler: (place: number) => void) => HTMLButtonElement} */
    const action = (label, handler) => {
      const button = html("button", { "aria-label": `${label} ${place + 1}` }, label);
      button.addEventListener("click", () => handler(place));
      return button;
    };
    this.#mateButton = action("Mate", handlers.mate);
    const actions = [action("Genes", handlers.genes), this.#mateButton, action("Save", handlers.save)];
    const words = html("p", {}, this.#title, this.#note);
    const foot = html("div", { class: "foot" }, words, html("div", {}, ...actions));
    this.element = html("li", { class: "candidate card" }, this.pickButton, foot);
    new ResizeObserver(redraw).observe(this.#canvas);
  }

  /**
   * @param {Card} card
   * @param {Card?} parent What its parameters are compared with.
   */
  show(card, parent) {
    this.motion = card.clip && new Motion(card.clip);
    this.element.dataset.role = card.role;
    fill(this.#title, cardTitle(card));
    this.pickButton.setAttribute("aria-label", `Pick ${this.#place + 1}: ${cardTitle(card)}`);

    const all = compared(card, parent);
    const rows = all.map(({ name, value, was }) => {
      const change = was === null ? {} : { class: "changed", title: `was ${was}` };
      return html("span", /** @type {{}} */ (change), html("span", {}, name), value);
    });
    const drawing = card.drawing && html("img", { src: card.drawing, alt: "Its drawing" });
    fill(this.#aside, ...(card.clip ? [drawing] : rows));
    if (!card.clip) return;

    const changes = all.filter(({ was }) => was !== null);
    const speed = `${card.speed.toFixed(card.speed < 0.01 ? 3 : 2)} m/s`;
    const detail = changes.map(({ name }) => name).join(", ") || counted(card.clip.own_links, "part");
    fill(this.#note, `${card.clip.unstable ? "blows up" : (card.headline ?? speed)} · ${detail}`);
    this.#note.title = changes.map(({ name, value, was }) => `${name}: ${was} → ${value}`).join("\n");
  }

  /** @param {boolean} waiting Whether it has been chosen, and waits for a mate. */
  markForMating(waiting) {
    this.#mateButton.setAttribute("aria-pressed", String(waiting));
    this.element.classList.toggle("mating", waiting);
  }

  /**
   * @param {number} time Seconds since its set was shown.
   * @param {SwarmStream?} swarms
   */
  draw(time, swarms) {
    const motion = this.motion;
    if (motion) {
      const moment = time % (motion.duration || 1);
      const scene = sceneAt(motion, moment, false);
      this.#screen?.draw(scene, (aspect) => this.#camera.viewpoint(motion, moment, aspect));
      return;
    }
    const frame = swarms?.draw(this.#canvas, this.#place);
    if (!frame) return;
    const note = `rotation ${frame.rotation.toFixed(2)} · polarization ${frame.polarization.toFixed(2)}`;
    if (note !== this.#note.textContent) fill(this.#note, note);
  }
}
