// One gesture does one thing: the rest of a double click, or of a held key, is dropped.

/**
 * A second click would land on whatever the first has put under the pointer. It counts only on
 * the same element, and only if that is a field or has the attribute `data-repeats`.
 */
export function ignoreRepeats() {
  /** @type {EventTarget?} */
  let first = null;
  /** @type {(target: EventTarget?) => boolean} */
  const repeats = (target) => target instanceof Element && target.matches("input, textarea, [data-repeats]");
  /** @param {MouseEvent} event */
  const filter = (event) => {
    if (event.detail <= 1) first = event.target;
    else if (event.target !== first || (event.type === "click" && !repeats(first))) drop(event);
  };
  document.addEventListener("mousedown", filter, { capture: true });
  document.addEventListener("click", filter, { capture: true });
  /** @param {KeyboardEvent} event */
  const filterEnter = (event) => {
    const isTyping = event.target instanceof HTMLTextAreaElement;
    if (event.repeat && event.key === "Enter" && !isTyping) drop(event);
  };
  document.addEventListener("keydown", filterEnter, { capture: true });
}

/** @param {Event} event */
function drop(event) {
  event.preventDefault();
  event.stopPropagation();
}
