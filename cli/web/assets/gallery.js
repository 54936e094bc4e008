// The six candidates and their race, on one clock.

import { Candidate } from "sphyl/candidate.js";
import { button, openDialog } from "sphyl/dialogs.js";
import { html } from "sphyl/dom.js";
import { Race } from "sphyl/race.js";

/** @import { Handlers } from "sphyl/candidate.js" */
/** @import { SwarmStream } from "sphyl/swarms.js" */

const PLACES = 6;

export class Gallery {
  /** @type {Card[]} */
  cards = [];
  /** @type {SwarmStream?} */
  swarms = null;
  playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  /** Seconds since the set was shown, or the race began. */
  #time = 0;
  /** @type {Race?} Made when it is first wanted. */
  #race = null;
  #racing = false;
  #held = false;
  #stale = false;
  #frameRequested = false;
  /** @type {number?} When the last frame was drawn, if the clock has run since. */
  #lastFrame = null;

  /**
   * @param {boolean} ofSwarms
   * @param {Handlers} handlers
   */
  constructor(ofSwarms, handlers) {
    const candidate = (/** @type {unknown} */ _, /** @type {number} */ place) =>
      new Candidate(place, ofSwarms, handlers, () => this.redraw());
    this.candidates = Array.from({ length: PLACES }, candidate);
    const elements = this.candidates.map(({ element }) => element);
    this.element = html("ul", { class: "gallery", "aria-label": "Candidates" }, ...elements);
  }

  /**
   * @param {Card[]} cards
   * @param {SwarmStream?} swarms
   */
  show(cards, swarms) {
    [this.cards, this.swarms, this.#time] = [cards, swarms, 0];
    const parent = cards[0].role === "parent" ? cards[0] : null;
    const founders = cards.filter(({ role }) => role === "founder");
    const ancestor = parent ?? (founders.length === 1 ? founders[0] : null);
    cards.forEach((card, place) => {
      this.candidates[place].show(card, card.role === "mutant" ? ancestor : null);
    });
    this.redraw();
  }

  /**
   * Stands still while the next set is made, which leaves the processor to the engine.
   * @param {boolean} held
   */
  hold(held) {
    this.#held = held;
    this.element.setAttribute("aria-busy", String(held));
    if (!held) this.redraw();
  }

  race() {
    const race = (this.#race ??= new Race(() => this.redraw()));
    race.show(this.candidates.flatMap(({ motion }, place) => (motion ? [{ card: this.cards[place], motion }] : [])));
    const restart = (/** @type {boolean} */ racing) => {
      [this.#racing, this.#time] = [racing, 0];
      this.redraw();
    };
    const explanation =
      "The farthest from its start wins. Each is turned so that the place where it ends lies down its lane.";
    const again = button("Again", () => restart(true), { class: "main" });
    const finish = button("Skip to the finish", () => {
      this.#time = race.duration;
      this.redraw();
    });
    const dialog = openDialog("Race", explanation, [race.element], [again, finish]);
    dialog.classList.add("wide");
    dialog.addEventListener("close", () => restart(false));
    restart(true);
  }

  redraw() {
    this.#stale = true;
    this.#requestFrame();
  }

  #requestFrame() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame((now) => {
      this.#frameRequested = false;
      this.#drawFrame(now);
    });
  }

  /** @param {number} now In milliseconds. */
  #drawFrame(now) {
    const race = this.#racing ? this.#race : null;
    const running = !this.#held && (race ? this.#time < race.duration : this.playing);
    const elapsed = running ? Math.min((now - (this.#lastFrame ?? now)) / 1000, 0.25) : 0;
    this.#lastFrame = running ? now : null;
    this.#time += elapsed;
    if (running) this.#requestFrame();
    const moved = running && (this.swarms?.advance(elapsed) ?? true);
    if (!moved && !this.#stale) return;
    this.#stale = false;
    if (race) race.draw(Math.min(this.#time, race.duration));
    else this.candidates.forEach((candidate) => candidate.draw(this.#time, this.swarms));
    this.element.dataset.clock = String(this.swarms?.steps ?? this.#time);
  }
}
