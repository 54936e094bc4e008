// Reports and the viewer in real headless Chromium.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { folder, serve, sphyl, visit } from "./support.js";

const SMALL = "--population 24 --generations 6 --set trial.duration=3 --set confirm.enabled=false";
const RUN_NAME = "<script>=1+1";
const CREATURE_NAME = '=1+1</script></title><img src=x onerror="document.title=1">';

before(() => {
  sphyl("evolve", "--task", "walk", "--out", RUN_NAME, ...SMALL.split(" "));
  sphyl("evolve", "--task", "swim", "--out", "swim", ...SMALL.split(" "));
  const creature = JSON.parse(readFileSync(join(folder, "swim/best.json")));
  writeFileSync(join(folder, "named.json"), JSON.stringify({ ...creature, name: CREATURE_NAME }));
});

function report(subject) {
  sphyl("report", subject, "-o", "report.html");
  return pathToFileURL(join(folder, "report.html")).href;
}

const view = async (t, subject) => (await serve(t, "view", subject, "--port", "0")).url;

/** A sample of the canvas's pixels, read in the frame in which the player draws them. */
function pixels(page) {
  return page.locator("canvas").evaluate(async (canvas) => {
    canvas.dispatchEvent(new KeyboardEvent("keydown", { key: "Shift" }));
    await new Promise(requestAnimationFrame);
    const copy = new OffscreenCanvas(160, 100).getContext("2d");
    copy.drawImage(canvas, 0, 0, 160, 100);
    return [...copy.getImageData(0, 0, 160, 100).data];
  });
}

/** How many pixels are of the first gene's orange, which no ground, sky or water has. */
function bodyPixels(rgba) {
  return rgba.filter((red, i) => i % 4 === 0 && red > 1.4 * rgba[i + 1] && red > 60).length;
}

async function assertChangesPicture(page, what, action) {
  const first = await pixels(page);
  await action();
  assert.ok((await pixels(page)).some((level, i) => level !== first[i]), what);
}

const clock = async (page) => parseFloat(await page.locator(".clock").first().textContent());

async function assertPlays(page) {
  await page.locator("canvas").waitFor();
  assert.ok(bodyPixels(await pixels(page)) > 10, "the body is drawn");
  await assertChangesPicture(page, "it moves", async () => {
    await page.getByRole("button", { name: "Play" }).click();
    // Paused from inside the page: on a slow machine, a click could come a whole loop later.
    await page.waitForFunction(() => {
      const due = parseFloat(document.querySelector(".clock").textContent) > 0.2;
      if (due) document.querySelector("[aria-label=Pause]").click();
      return due;
    });
  });
}

async function assertNamed(page, name) {
  assert.equal(await page.locator("h1").textContent(), name);
  assert.equal(await page.title(), `${name} · Sphyl`);
  assert.equal(await page.locator("body script, img[onerror]").count(), 0);
}

test("a walker's report has every section, and its player obeys", () =>
  visit(report(RUN_NAME), {}, async (page) => {
    await assertNamed(page, RUN_NAME);
    await assertPlays(page);
    assert.deepEqual(await pixels(page), await pixels(page), "paused, it stays still");

    await page.getByLabel("Time").fill("1");
    await pixels(page);
    assert.equal(await clock(page), 1);
    const canvas = page.locator("canvas");
    for (const key of ["ArrowLeft", "+", "0", "."]) {
      await assertChangesPicture(page, key, () => canvas.press(key));
    }
    assert.equal(await clock(page), 1.02);
    await assertChangesPicture(page, "dragging", () =>
      canvas.dragTo(canvas, { targetPosition: { x: 100, y: 100 } }),
    );
    await page.getByLabel("Time").fill("0");
    await assertChangesPicture(page, "forces", () => page.getByLabel("Contact forces").check());

    const drawn = [".footfall path", ".curve", ".area", ".sensor, .motor", ".strong", ".checks li"];
    for (const selector of drawn) assert.ok((await page.locator(selector).count()) > 0, selector);
    const pictures = page.locator(".cards img");
    const widths = await pictures.evaluateAll((all) => all.map((image) => image.naturalWidth));
    assert.ok(widths.length > 0 && widths.every((width) => width > 0));
    await page.locator(".watch").first().click();
    assert.match(await page.locator(".caption").textContent(), /generation \d/);
  }));

test("slow motion is slow", () =>
  visit(report("named.json"), {}, async (page) => {
    await assertNamed(page, CREATURE_NAME);
    await page.getByLabel("Speed").selectOption("0.1");
    const started = performance.now();
    await assertPlays(page);
    assert.ok((await clock(page)) <= 0.01 + (0.1 * (performance.now() - started)) / 1000);
  }));

test("a swimmer's report fits a phone", () =>
  visit(report("swim"), { viewport: { width: 360, height: 740 } }, async (page) => {
    await assertPlays(page);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
    assert.ok(await page.locator(".footfall").isHidden());
  }));

test("a damaged run's report says so, and shows the rest", () => {
  cpSync(join(folder, "swim"), join(folder, "damaged"), { recursive: true });
  rmSync(join(folder, "damaged/best.json"));
  writeFileSync(join(folder, "damaged/ancestry.bin"), "nonsense");
  return visit(report("damaged"), {}, async (page) => {
    const notices = await page.locator(".notice").allTextContents();
    assert.match(notices.join(), /ancestry.bin.*best.json/);
    await page.locator(".curve").first().waitFor({ state: "attached" });
  });
});

test("the viewer plays a creature as soon as it opens", async (t) =>
  visit(await view(t, "named.json"), { reducedMotion: "no-preference" }, async (page) => {
    await assertNamed(page, CREATURE_NAME);
    await page.waitForFunction(() => parseFloat(document.querySelector(".clock").textContent) > 0);
    assert.ok(bodyPixels(await pixels(page)) > 10);
  }));

test("the viewer gives a swarm's rotation, and no footfall", async (t) => {
  sphyl("swarm", "circles", "--steps", "0", "-o", "circles.json");
  await visit(await view(t, "circles.json"), {}, async (page) => {
    await page.getByText("100 agents").waitFor();
    const names = await page.locator(".facts dt").allTextContents();
    assert.deepEqual(names, ["Fitness", "Rotation", "Polarization", "Swarm"]);
    assert.ok(await page.getByText("Footfall").isHidden());
  });
});

test("the viewer follows a run, and goes back through its generations", async (t) =>
  visit(await view(t, RUN_NAME), {}, async (page) => {
    await assertNamed(page, RUN_NAME);
    await assertPlays(page);
    const slider = page.getByLabel("Generation", { exact: true });
    assert.equal(await slider.inputValue(), "5");
    sphyl("resume", RUN_NAME, "--generations", "9");
    await page.waitForFunction(() => document.querySelector("#generation").value === "8");
    await slider.press("Home");
    await page.getByText("Champion from generation 0").waitFor();
    assert.ok(!(await page.getByLabel("Follow the newest").isChecked()));
  }));

test("a study's report shows its figures and tables, and plays a champion", async () => {
  const conditions = ["--condition", "plain:", "--condition", `${CREATURE_NAME}:search.elite=0.5`];
  sphyl("sweep", ...SMALL.split(" "), ...conditions, "--seeds", "1..2", "--out", "study");
  await visit(report("study"), {}, async (page) => {
    await page.getByRole("cell", { name: CREATURE_NAME }).first().waitFor();
    const decode = (images) => Promise.all(images.map((image) => image.decode()));
    assert.equal((await page.locator("img").evaluateAll(decode)).length, 2 + 4);
    await page.getByLabel("Watch plain, seed 1").click();
    await page.waitForFunction(() => parseFloat(document.querySelector(".clock").textContent) > 0);
  });
});
