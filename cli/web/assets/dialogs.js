// The breeding page's dialogs: a candidate's genes, and saving it.

import { fill, html } from "sphyl/dom.js";

/** @import { Child } from "sphyl/dom.js" */
/** @typedef {(text: string) => Promise<string | undefined>} Submit Gives what is wrong, if anything. */

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {Record<string, string>} attributes
 */
export function button(label, action, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * Opens a modal dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {string} explanation
 * @param {Child[]} content
 * @param {Child[]} buttons
 */
export function openDialog(title, explanation, content, buttons) {
  const close = button("Close", () => dialog.close());
  const dialog = html(
    "dialog",
    { class: "card", "aria-label": title },
    html("h3", {}, title),
    html("p", { class: "explanation" }, explanation),
    ...content,
    html("div", { class: "buttons" }, ...buttons, close),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A dialog about one field. It stays open, with the text as typed, until `submit` takes that.
 * @param {{title: string, explanation: string, verb: string}} words
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 * @param {Submit} submit
 * @param {...Child} buttons
 */
function openForm({ title, explanation, verb }, field, submit, ...buttons) {
  const fault = html("p", { class: "bad", role: "alert" });
  let sending = false;
  const send = async () => {
    if (sending) return;
    sending = true;
    const problem = await submit(field.value);
    sending = false;
    if (!problem) return dialog.close();
    fill(fault, problem);
    fault.scrollIntoView({ block: "nearest" });
  };
  const main = button(verb, send, { class: "main" });
  const dialog = openDialog(title, explanation, [field, fault], [main, ...buttons]);
  dialog.addEventListener("keydown", (event) => {
    const sends = field instanceof HTMLInputElement || event.ctrlKey || event.metaKey;
    if (event.target !== field || event.key !== "Enter" || !sends) return;
    event.preventDefault();
    void send();
  });
}

/**
 * @param {string} title
 * @param {string} genes
 * @param {Submit} apply
 */
export function editGenes(title, genes, apply) {
  const rows = Math.min(Math.max(genes.split("\n").length + 1, 8), 24);
  const field = html("textarea", { "aria-label": "Genes", rows, spellcheck: "false" });
  field.value = genes;
  field.setSelectionRange(0, 0);
  const copy = button("Copy", async () => {
    const copied = await navigator.clipboard.writeText(field.value).then(() => true, () => false);
    if (!copied) field.select();
    fill(copy, copied ? "Copied" : "Press Ctrl-C");
  });
  field.addEventListener("input", () => fill(copy, "Copy"));
  const explanation = "Change them, or paste another's, and apply. Undo brings the old ones back.";
  openForm({ title: `Genes of ${title}`, explanation, verb: "Apply" }, field, apply, copy);
}

/**
 * @param {string} title
 * @param {string} name
 * @param {Submit} save
 */
export function askName(title, name, save) {
  const field = html("input", { type: "text", "aria-label": "Name", maxlength: 100, value: name });
  const explanation = "Give it a name. It gets a file of its own, and replaces none.";
  openForm({ title: `Save ${title}`, explanation, verb: "Save" }, field, save);
  field.select();
}
