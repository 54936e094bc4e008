// The map of a MAP-Elites archive, in the report and in the viewer.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { folder, serve, sphyl, start, visit } from "./support.js";

const SMALL = "--population 16 --generations 2 --set trial.duration=1 --set confirm.enabled=false --set genome.max_parts=6";

test("the map has a cell for each row of archive.csv, and the viewer plays one", async (t) => {
  sphyl("evolve", "--set", "search.method=map-elites", "--out", "map", ...SMALL.split(" "));
  const rows = readFileSync(join(folder, "map/archive.csv"), "utf8").trim().split("\n").slice(1);
  const files = rows.map((row) => row.split(",")[0]);

  sphyl("report", "map", "-o", "map.html");
  await visit(pathToFileURL(join(folder, "map.html")).href, {}, async (page) => {
    await page.locator(".archive .cell").last().hover();
    assert.equal(await page.locator(".archive .cell").count(), rows.length);
    assert.ok((await page.locator(".archive .legend").textContent()).endsWith(files.at(-1)));

    const parts = rows.map((row) => Number(row.split(",")[4]));
    const ticks = await page.locator(".tick-x").allTextContents();
    const least = Math.min(...parts);
    assert.deepEqual(ticks, Array.from({ length: Math.max(...parts) - least + 1 }, (_, i) => String(least + i)));
    const [cell, tick] = [page.locator(".cell").last(), page.locator(".tick-x").nth(parts.at(-1) - least)];
    const middle = await cell.evaluate((it) => it.x.baseVal.value + it.width.baseVal.value / 2);
    assert.ok(Math.abs(middle - Number(await tick.getAttribute("x"))) < 0.01);
  });

  const { url } = await serve(t, "view", "map", "--port", "0");
  await visit(url, {}, async (page) => {
    const asked = page.waitForRequest(`**/elite/${files.at(-1).match(/\d+/)[0]}`);
    await page.locator(".archive .cell").last().click();
    await asked;
    await page.locator(".caption", { hasText: "Elite from generation" }).waitFor();
    await page.getByLabel("Follow the newest").check();
    await page.locator(".caption", { hasText: "Champion from generation" }).waitFor();
  });
});

test("on a live map, a press plays the elite that was under it, though it is replaced meanwhile", async (t) => {
  const crowded = "--set search.method=map-elites --set search.map.cells=2 --population 4 --set trial.duration=1";
  sphyl("evolve", ...crowded.split(" "), "--set", "confirm.enabled=false", "--generations", "1", "--out", "live");
  const { url } = await serve(t, "view", "live", "--port", "0");
  await visit(url, {}, async (page) => {
    const cell = page.locator(".archive .cell").last();
    await cell.hover();
    const legend = await page.locator(".archive .legend").textContent();
    const [, fitness, file] = legend.match(/confirmed fitness([\d.]+).*(archive\/elite-\d+.json)/);
    await page.mouse.down();

    const pressed = await cell.elementHandle();
    const evolving = start(t, "resume", "live", "--generations", "10000000", "--threads", "1");
    await page.waitForResponse(() => !existsSync(join(folder, "live", file)));
    await page.waitForFunction((cell) => !cell.isConnected, pressed);
    await page.mouse.up();
    await evolving.stop();
    await page.locator(".caption", { hasText: "Elite from generation 0" }).waitFor();
    assert.equal(await page.locator(".facts b").first().textContent(), fitness);
  });
});
