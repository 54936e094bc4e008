// A pond in the viewer and in its report.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { folder, serve, sphyl, visit } from "./support.js";

const SMALL = ["size=8", "depth=2", "max_food=20", "maturity=1", "capacity=16"].flatMap((it) => ["--set", `pond.${it}`]);
const BRIEF = "--population 10 --duration 5 --set trial.duration=0.5 --set confirm.enabled=false".split(" ");

test("a swimmer is followed, shows its family and is saved, and the page keeps up with the pond", async (t) => {
  const [alive] = sphyl("pond", "--out", "pond", ...SMALL, ...BRIEF).match(/\d+ alive/);
  const { url } = await serve(t, "view", "pond", "--port", "0");
  await visit(url, {}, async (page) => {
    await page.locator(".caption", { hasText: `5.0 s · ${alive}` }).waitFor();
    await page.getByText("Follow the fastest").click();
    await page.locator(".swimmer h4", { hasText: "Parents" }).waitFor();

    const name = await page.locator(".swimmer h3").textContent();
    const saved = await fetch(new URL(await page.getByText("Save as a creature").getAttribute("href"), url));
    writeFileSync(join(folder, "saved.json"), await saved.text());
    assert.ok(name.toLowerCase().startsWith(JSON.parse(sphyl("eval", "saved.json", "--json")).name));

    await page.getByText("Whole pond", { exact: true }).click();
    sphyl("resume", "pond", "--duration", "100");
    await page.locator(".legend", { hasText: "Second 100" }).first().waitFor();
    assert.match(await page.locator(".caption").textContent(), /^5\.0 s/, "a pause holds");
    await page.getByText("Play", { exact: true }).click();
    await page.locator(".caption", { hasText: /^10\d\./ }).waitFor();
    await page.getByText("Pause", { exact: true }).click();
    const { width, height } = await page.locator("canvas").boundingBox();
    const picked = page.locator(".swimmer h3", { hasText: "Swimmer" });
    for (let x = 20; x < width && !(await picked.isVisible()); x += 50) {
      await page.locator("canvas").click({ position: { x, y: height / 2 } });
    }
    assert.ok(await picked.isVisible(), "a click near a swimmer follows it");
  });

  sphyl("report", "pond", "-o", "pond.html");
  await visit(pathToFileURL(join(folder, "pond.html")).href, {}, async (page) => {
    await page.getByAltText("The whole pond").waitFor();
    assert.match(await page.locator("header p").textContent(), /^A pond · 100 s · \d+ swimmers/);
    assert.equal(await page.locator("#pond .chart").count(), 4);
  });
});
