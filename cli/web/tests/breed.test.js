// `sphyl breed` in real headless Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { folder, serve, sphyl, visit } from "./support.js";

const NAME = '<img src=x onerror="document.title=1"> Rex';

const breed = (t, kind, port = "0") => serve(t, "breed", kind, "--seed", "1", "--port", port);
const named = (page, name) => page.getByRole("button", { name, exact: true });
const titles = (page) => page.locator(".candidate b").allTextContents();
const shows = (page, brood) => page.locator(`[data-brood="${brood}"][aria-busy=false]`).waitFor();

/** A candidate's genes, as its dialog shows them. */
async function genes(page, number) {
  await named(page, `Genes ${number}`).click();
  const text = await page.getByRole("textbox", { name: "Genes" }).inputValue();
  await page.keyboard.press("Escape");
  return text;
}

/** Plays until the page's clock has passed `clock`, and asserts that all six pictures changed. */
async function assertAllMove(page, clock) {
  const changed = await page.evaluate(async (clock) => {
    const toggle = () => document.dispatchEvent(new KeyboardEvent("keydown", { key: "p" }));
    // A canvas can be read only in the frame in which it was drawn.
    const pictures = async () => {
      await new Promise(requestAnimationFrame);
      return [...document.querySelectorAll(".pick canvas")].map((canvas) => canvas.toDataURL());
    };
    toggle();
    const first = await pictures();
    while (Number(document.querySelector(".gallery").dataset.clock) < clock) {
      await new Promise(requestAnimationFrame);
    }
    toggle();
    return (await pictures()).map((picture, place) => picture !== first[place]);
  }, clock);
  assert.deepEqual(changed, Array(6).fill(true));
}

test("creatures: pick, undo, mate, reload, save, and a killed server", async (t) => {
  const { url, server } = await breed(t, "creatures");
  await visit(url, { tolerated: /ERR_CONNECTION/ }, async (page) => {
    await shows(page, 0);
    await assertAllMove(page, 0.3);
    const chosen = await genes(page, 3);
    await named(page, "Pick 3: Random").click();
    await shows(page, 1);
    assert.deepEqual(await titles(page), ["Parent", ...Array(5).fill("Mutant")]);
    assert.equal(await genes(page, 1), chosen);
    const mutant = await genes(page, 2);
    assert.notEqual(mutant, chosen);

    await named(page, "Undo").click();
    await shows(page, 0);
    await page.keyboard.press("y");
    await shows(page, 1);
    await page.getByLabel("Mutation rate").fill("6");
    await named(page, "Mate 2").click();
    await page.keyboard.press("5");
    await shows(page, 2);
    assert.deepEqual(await titles(page), ["Parent", "Parent", ...Array(4).fill("Child")]);

    await page.reload();
    await shows(page, 2);
    assert.equal(await genes(page, 1), mutant);
    assert.equal(await page.getByLabel("Mutation rate").inputValue(), "6");

    await named(page, "Save 4").click();
    await page.getByLabel("Name").fill(NAME);
    await page.keyboard.press("Enter");
    const file = (await page.locator(".files code").textContent()).replace("sphyl view ", "");
    const saved = JSON.parse(readFileSync(join(folder, file)));
    assert.equal(saved.name, NAME);
    assert.equal(JSON.parse(sphyl("eval", file, "--json")).fitness, saved.fitness);
    assert.equal(await page.locator("img[onerror]").count(), 0);

    server.kill("SIGKILL");
    await once(server, "exit");
    await page.keyboard.press("1");
    await page.getByText("sphyl breed has stopped").waitFor();
    await breed(t, "creatures", new URL(url).port);
    await page.getByRole("alert").waitFor({ state: "hidden" });
    assert.equal(await genes(page, 1), mutant);
    await named(page, "Generation 1").click();
    await shows(page, 1);
    assert.equal(await genes(page, 1), chosen);
  });
});

test("biomorphs: drawings, a refused edit, an edit, and a race", async (t) =>
  visit((await breed(t, "biomorphs")).url, { tolerated: /400/ }, async (page) => {
    await shows(page, 0);
    assert.equal((await titles(page))[0], "table");
    const widths = await page.locator(".aside img").evaluateAll((all) => all.map((it) => it.naturalWidth));
    assert.deepEqual(widths.map(Boolean), Array(6).fill(true));

    await named(page, "Genes 2").click();
    const field = page.getByRole("textbox", { name: "Genes" });
    await field.fill("4, 6, 4, 0, -5, -7, -5, 0, 4");
    await named(page, "Apply").click();
    await page.getByRole("dialog").getByRole("alert").getByText("g4").waitFor();
    await field.fill("4, 6, 4, 3, -5, -7, -5, 0, 4");
    await field.press("Control+Enter");
    await shows(page, 1);
    assert.match(await genes(page, 2), /4, 6, 4, 3, -5/);

    await named(page, "Race").click();
    await page.waitForFunction(() => parseFloat(document.querySelector(".race .scale").textContent) > 1);
    const distances = await page
      .locator(".standings")
      .evaluate((list) => [...list.querySelectorAll("span")].map((it) => parseFloat(it.textContent)));
    assert.equal(distances.length, 6);
    assert.ok(distances[0] > 0);
    assert.deepEqual(distances, distances.toSorted((a, b) => b - a));
  }));

test("swarms fit a phone, fly on, start from a preset, and can be copied", async (t) => {
  const options = { viewport: { width: 360, height: 740 }, permissions: ["clipboard-read", "clipboard-write"] };
  await visit((await breed(t, "swarms")).url, options, async (page) => {
    await shows(page, 0);
    await page.getByLabel("Start from").selectOption("whirlpool");
    await shows(page, 1);
    await assertAllMove(page, 40);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

    await named(page, "Pick 1: whirlpool").click({ button: "right" });
    await named(page, "Copy").click();
    await named(page, "Copied").waitFor();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /agents = 367\nradius = 54/);
    await named(page, "Close").click();
    await named(page, "Pick 2: Mutant").press("Enter");
    await shows(page, 2);
  });
});
