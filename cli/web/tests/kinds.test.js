// A menagerie's kinds, and the chart of the champion's measures, in the report and in the viewer.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { folder, serve, sphyl, visit } from "./support.js";

const SMALL = "--population 16 --generations 2 --set trial.duration=1 --set confirm.enabled=false";

test("every kind moves side by side, a click plays one, and any measure is charted", async (t) => {
  sphyl("evolve", "--preset", "menagerie", "--out", "kinds", ...SMALL.split(" "));
  const rows = readFileSync(join(folder, "kinds/gallery.csv"), "utf8").trim().split("\n").slice(1);
  const kinds = rows.map((row) => row.split(",")[1]);
  const { heading_distance } = JSON.parse(sphyl("eval", "kinds", "--json", "--set", "seed=2"));
  sphyl("report", "kinds", "-o", "kinds.html");
  const { url } = await serve(t, "view", "kinds", "--port", "0");

  for (const address of [pathToFileURL(join(folder, "kinds.html")).href, url]) {
    await visit(address, {}, async (page) => {
      await page.getByLabel(`Watch the ${kinds.at(-1)}`).waitFor();
      assert.deepEqual(await page.locator(".kinds b").allTextContents(), kinds);
      await page.getByText("Play all").click();
      await page.waitForFunction(() => Number(document.querySelector(".kinds").dataset.clock) > 0);
      await page.getByText("Pause all").click();
      await page.getByLabel(`Watch the ${kinds.at(-1)}`).click();
      await page.locator(".facts dt", { hasText: `Body: ${kinds.at(-1)}` }).waitFor();

      await page.getByLabel("Measure", { exact: true }).selectOption("heading_distance");
      const legend = page.locator(".legend li", { hasText: "heading_distance" }).locator("b");
      assert.ok(Math.abs(Number(await legend.textContent()) / heading_distance - 1) < 0.01);
    });
  }
});
