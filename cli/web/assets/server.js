// Talks to the server that a page came from.

/**
 * The server's answer: `{ value }`, `{ error }` in words for the page, or `{ gone }`.
 * @param {string} path
 * @param {object} [action] Makes it a POST.
 * @returns {Promise<{value?: any, error?: string, gone?: true}>}
 */
export async function ask(path, action) {
  const headers = { "Content-Type": "application/json" };
  const post = action && { method: "POST", headers, body: JSON.stringify(action) };
  try {
    return await (await fetch(path, post)).json();
  } catch {
    return { gone: true };
  }
}
