// A scratch folder and a browser for each file of tests. SPHYL names the binary, and CHROMIUM the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before } from "node:test";

import { chromium } from "playwright-core";

const SPHYL = resolve(process.env.SPHYL ?? "../../target/debug/sphyl");

export const folder = mkdtempSync(join(tmpdir(), "sphyl-"));
export const sphyl = (...words) => execFileSync(SPHYL, words, { cwd: folder, stdio: "pipe" });
let browser;

before(async () => {
  const onPath = () => execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath(),
    args: ["--disable-gpu", "--enable-unsafe-swiftshader"],
  });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** Starts a command that serves a page until the test ends. */
export async function serve(t, ...words) {
  const server = spawn(SPHYL, words, { cwd: folder });
  t.after(() => server.kill());
  for await (const url of createInterface(server.stdout)) return { url, server };
  assert.fail(`sphyl ${words.join(" ")} ended without an address`);
}

/**
 * Uses a page, which must log no error and ask for nothing that is not its own.
 * `options.tolerated` matches the errors that the test means to cause.
 */
export async function visit(url, { tolerated, ...options }, use) {
  const viewport = { width: 900, height: 700 };
  const page = await browser.newPage({ viewport, reducedMotion: "reduce", ...options });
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
