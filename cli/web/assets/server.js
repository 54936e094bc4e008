// Talks to the server that a page came from.

import { pageData } from "sphyl/dom.js";

/** The server refuses a page that an earlier command on its port gave out for something else. */
const STALE_PAGE = 409;
const BINARY = "application/octet-stream";
const REFUSED_ACTION = "sphyl-refused-action";

const { subject } = pageData();
let revision = "";

/** @param {string} latest How far the page knows its subject's history. */
export function setRevision(latest) {
  revision = `/${latest}`;
}

/** Whether the page has just reloaded in place of an action. It says so only once. */
export function reloadedForAction() {
  const refused = sessionStorage.getItem(REFUSED_ACTION) !== null;
  sessionStorage.removeItem(REFUSED_ACTION);
  return refused;
}

/**
 * The server's answer: `{ value }`, `{ error }` in words for the page, or `{ gone }`.
 * An answer in binary is a `value` too. A page that is out of date gets none, and reloads.
 * @param {string} path
 * @param {object} [action] Makes it a POST.
 * @returns {Promise<{value?: any, error?: string, gone?: true}>}
 */
export async function ask(path, action) {
  const headers = { "Content-Type": "application/json", "Sphyl-Subject": subject + revision };
  const post = action && { method: "POST", body: JSON.stringify(action) };
  try {
    const response = await fetch(path, { headers, ...post });
    if (response.headers.get("Content-Type") === BINARY) return { value: await response.arrayBuffer() };
    if (response.status !== STALE_PAGE) return await response.json();
  } catch {
    return { gone: true };
  }
  if (action) sessionStorage.setItem(REFUSED_ACTION, "");
  location.reload();
  return new Promise(() => {});
}
