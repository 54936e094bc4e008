// The "Start from" menu.

import { html } from "sphyl/dom.js";

/**
 * A choice by pointer starts at once. Keys change a closed menu's value at every step, so a choice
 * by keys waits for Enter.
 * @param {{label: string}[]} choices
 * @param {(choice: number) => void} start
 * @param {(hint?: string) => void} prompt
 */
export function startMenu(choices, start, prompt) {
  const title = html("option", { value: "", disabled: "", selected: "" }, "Start from…");
  const options = choices.map(({ label }, choice) => html("option", { value: choice }, label));
  const menu = html("select", { "aria-label": "Start from" }, title, ...options);
  let byKeys = false;

  function reset() {
    if (menu.value && byKeys) prompt();
    [menu.value, byKeys] = ["", false];
  }
  function commit() {
    const choice = Number(menu.value);
    reset();
    menu.blur();
    start(choice);
  }
  menu.addEventListener("pointerdown", reset);
  menu.addEventListener("blur", reset);
  menu.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return reset();
    byKeys = true;
    if (event.key !== "Enter" || !menu.value) return;
    event.preventDefault();
    commit();
  });
  menu.addEventListener("change", () => {
    if (!menu.value) return;
    if (byKeys) prompt(`Press Enter to start from ${choices[Number(menu.value)].label}.`);
    else commit();
  });
  return menu;
}
