// A message that stays in view however the page is scrolled.

import { fill, html } from "sphyl/dom.js";

export class Toast {
  #text = html("p");

  /** @param {"alert" | "status"} role */
  constructor(role) {
    const dismiss = html("button", { "aria-label": "Dismiss" }, "×");
    dismiss.addEventListener("click", () => (this.element.hidden = true));
    this.element = html("div", { class: "toast", role, hidden: "" }, this.#text, dismiss);
  }

  /** @param {string} [message] With none, it goes away. */
  show(message) {
    this.element.hidden = !message;
    fill(this.#text, message);
  }
}
