// A scratch folder and a browser for each file of tests. SPHYL names the binary, and ENGINE the
// browser: chromium, or firefox, which needs a display for WebGL. CHROMIUM and FIREFOX give their paths.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

import { chromium, firefox } from "playwright-core";

const SPHYL = resolve(process.env.SPHYL ?? "../../target/debug/sphyl");
const IN_FIREFOX = process.env.ENGINE === "firefox";

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true };
export const folder = mkdtempSync(join(tmpdir(), "sphyl-"));
export const sphyl = (...words) => execFileSync(SPHYL, words, { cwd: folder, stdio: "pipe", encoding: "utf8" });

const onPath = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();
const browsers = new Map();

function launch(reducedMotion) {
  if (!IN_FIREFOX) {
    const args = ["--disable-gpu", "--enable-unsafe-swiftshader"];
    return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath("chromium"), args });
  }
  // This channel drives a stock Firefox by WebDriver BiDi. From playwright-core 1.65 on, it needs a
  // command that Firefox ESR 153 lacks.
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
    headless: false,
    firefoxUserPrefs: { "webgl.force-enabled": true, "ui.prefersReducedMotion": Number(reducedMotion === "reduce") },
  });
}

/** Firefox takes `reducedMotion` only when it starts. */
function browserFor(reducedMotion) {
  const key = IN_FIREFOX && reducedMotion;
  if (!browsers.has(key)) browsers.set(key, launch(reducedMotion));
  return browsers.get(key);
}

after(async () => {
  for (const browser of browsers.values()) await (await browser).close();
  rmSync(folder, { recursive: true });
});

/** Starts a command that runs until `stop` is called or the test ends. */
export function start(t, ...words) {
  const child = spawn(SPHYL, words, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  const exited = once(child, "exit");
  const stop = () => (child.kill("SIGKILL"), exited);
  t.after(stop);
  return { child, stop };
}

/** The same for one that serves a page. */
export async function serve(t, ...words) {
  const { child, stop } = start(t, ...words);
  for await (const url of createInterface(child.stdout)) return { url, port: new URL(url).port, stop };
  assert.fail(`sphyl ${words.join(" ")} ended without an address`);
}

/**
 * Uses a page, which must log no error and ask for nothing that is not its own.
 * `options.tolerated` matches the errors that the test means to cause.
 */
export async function visit(url, { tolerated, reducedMotion = "reduce", ...options }, use) {
  const browser = await browserFor(reducedMotion);
  const page = await browser.newPage({ viewport: { width: 900, height: 700 }, reducedMotion, ...options });
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => {
    if (message.type() === "error" || /GL_INVALID|WebGL: /.test(message.text())) {
      faults.push(message.text());
    }
  });
  page.on("request", (request) => {
    const own = request.url().startsWith(url) || request.url().startsWith("data:");
    if (!own) faults.push(`asked for ${request.url()}`);
  });
  try {
    await page.goto(url);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults.filter((fault) => !tolerated?.test(fault)), []);
  }
}

/** A double click whose second half comes after `between`, on whatever is then under the pointer. */
export async function doubleClick(page, locator, between) {
  const box = await locator.boundingBox();
  const at = [box.x + box.width / 2, box.y + box.height / 2];
  await page.mouse.click(...at);
  await between();
  if (IN_FIREFOX) {
    // Its driver counts every click as a first.
    const click = (at) =>
      document.elementFromPoint(...at).dispatchEvent(new MouseEvent("click", { bubbles: true, detail: 2 }));
    return page.evaluate(click, at);
  }
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

/** A finger's tap, at a place in an element. */
export async function tap(locator, position) {
  if (!IN_FIREFOX) return locator.tap({ position });
  // Its driver has no finger.
  await locator.evaluate((element, { x, y }) => {
    const { left, top } = element.getBoundingClientRect();
    const init = { pointerType: "touch", clientX: left + x, clientY: top + y };
    for (const type of ["pointerdown", "pointerup", "pointerleave"]) element.dispatchEvent(new PointerEvent(type, init));
  }, position);
}

/** Asserts that the page is no wider than the window, and that no text in these elements is cut. */
export async function assertFits(page, selector) {
  const cut = await page.locator(selector).evaluateAll((all) =>
    all.flatMap((it) => {
      const sticksOut = it.getBoundingClientRect().right > it.closest(".card, body").getBoundingClientRect().right;
      return sticksOut || it.scrollWidth > it.clientWidth ? [it.textContent] : [];
    }),
  );
  assert.deepEqual(cut, []);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= document.documentElement.clientWidth));
}

/** Asserts that an element appears, wholly inside the window. */
export async function assertInView(locator) {
  await locator.waitFor();
  const isInView = (element) => {
    const { top, bottom, left, right } = element.getBoundingClientRect();
    return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  };
  assert.ok(await locator.evaluate(isInView));
}
