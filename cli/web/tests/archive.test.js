// The map of a MAP-Elites archive, in the report and in the viewer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { folder, serve, sphyl, visit } from "./support.js";

const SMALL = "--population 16 --generations 2 --set trial.duration=1 --set confirm.enabled=false";

test("the map has a cell for each row of archive.csv, and the viewer plays one", async (t) => {
  sphyl("evolve", "--set", "search.method=map-elites", "--out", "map", ...SMALL.split(" "));
  const rows = readFileSync(join(folder, "map/archive.csv"), "utf8").trim().split("\n").slice(1);
  const files = rows.map((row) => row.split(",")[0]);

  sphyl("report", "map", "-o", "map.html");
  await visit(pathToFileURL(join(folder, "map.html")).href, {}, async (page) => {
    await page.locator(".archive .cell").last().hover();
    assert.equal(await page.locator(".archive .cell").count(), rows.length);
    assert.ok((await page.locator(".archive .legend").textContent()).endsWith(files.at(-1)));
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
