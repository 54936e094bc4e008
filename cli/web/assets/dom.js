// Builds elements. Strings always become text nodes, so users' text is never read as markup.

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

/**
 * Replaces an element's children, leaving out the absent ones.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A figure with a heading and a line of explanation.
 * @param {string} title
 * @param {string} explanation
 * @param {...Child} children
 */
export function figure(title, explanation, ...children) {
  const caption = html("figcaption", {}, html("h3", {}, title), html("p", {}, explanation));
  return html("figure", { class: "card" }, caption, ...children);
}

/**
 * A box that scrolls, by keyboard too, when its content is too large, and then says so.
 * @param {string} label
 * @param {Child} content
 */
export function scroller(label, content) {
  const attributes = { class: "scroller", tabindex: 0, role: "group", "aria-label": label };
  const [box, hint] = [html("div", attributes, content), html("p", { class: "scroll-hint" })];
  new ResizeObserver(() => {
    const ways = [box.scrollWidth > box.clientWidth && "sideways", box.scrollHeight > box.clientHeight && "down"];
    const way = ways.filter(Boolean).join(" and ");
    fill(hint, way && `Scroll ${way} for the rest.`);
  }).observe(box);
  return html("div", {}, hint, box);
}

/**
 * Calls `draw` with an element's width, once it has one and whenever that changes.
 * @param {Element} element
 * @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let last = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === last || element.clientWidth === 0) return;
    last = element.clientWidth;
    draw(last);
  }).observe(element);
}

/** @param {Colour} colour */
export function css(colour) {
  return `rgb(${colour.join(" ")})`;
}

/**
 * Three significant digits, or the whole of a larger number.
 * @param {number} value
 */
export function number(value) {
  const rounding = Math.abs(value) >= 100 ? "maximumFractionDigits" : "maximumSignificantDigits";
  return value.toLocaleString("en", { [rounding]: Math.abs(value) >= 100 ? 0 : 3 });
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** The data that the page was written with. */
export function pageData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}
