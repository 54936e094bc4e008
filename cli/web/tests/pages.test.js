// Reports and the viewer in a real browser.

import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { assertFits, assertInView, folder, PHONE, serve, sphyl, start, tap, visit } from "./support.js";

const SMALL = "--population 24 --generations 6 --set trial.duration=3 --set confirm.enabled=false";
const RUN_NAME = "<script>=1+1";
const CREATURE_NAME = '=1+1</script></title><img src=x onerror="document.title=1">';

before(() => {
  sphyl("evolve", "--task", "walk", "--out", RUN_NAME, ...SMALL.split(" "));
  sphyl("evolve", "--task", "swim", "--out", "swim", ...SMALL.split(" "));
  const creature = JSON.parse(readFileSync(join(folder, "swim/best.json")));
  writeFileSync(join(folder, "named.json"), JSON.stringify({ ...creature, name: CREATURE_NAME }));
});

function report(subject, ...flags) {
  sphyl("report", subject, ...flags, "-o", "report.html");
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

    const facts = () => page.locator(".facts").innerText();
    const champion = await facts();
    const first = await page.locator(".cards .score b").first().textContent();
    await page.locator(".watch").first().click();
    assert.match(await page.locator(".caption").textContent(), /Ancestor, generation 0/);
    assert.ok((await facts()).startsWith(`Fitness\n${first}\nborn in generation 0\nSpeed`), await facts());
    assert.doesNotMatch(await facts(), /Audit/);
    assert.notEqual((await facts()).split("\n")[4], champion.split("\n")[4]);
    await page.getByRole("button", { name: "Back to the champion" }).click();
    assert.equal(await facts(), champion);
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
  visit(report("swim"), PHONE, async (page) => {
    await assertPlays(page);
    await assertFits(page, ".controls button, .controls label");
    assert.ok(await page.locator(".footfall").isHidden());

    const chart = page.locator("#evolution .chart").first();
    await tap(chart.locator("svg"), { x: 44, y: 100 });
    assert.equal(await chart.locator(".when").textContent(), "Generation 0");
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

test("a bout fills the picture from start to end, and its champion is marked", async (t) =>
  visit(await view(t, "wrestler"), {}, async (page) => {
    await page.getByText("in colour, against a dark rival").waitFor();
    assert.equal(await page.locator(".tag").textContent(), "wrestler");
    for (const [time, least] of [["0", 0.6], ["4", 0.25], ["8", 0.25]]) {
      await page.getByLabel("Time").fill(time);
      const rgba = await pixels(page);
      // Sand and sky are pale, and the creatures are not.
      const dark = [...Array(160 * 100).keys()].filter((i) => Math.min(...rgba.slice(4 * i, 4 * i + 3)) < 90);
      const [left, right] = [Math.min, Math.max].map((end) => end(...dark.map((i) => i % 160)));
      assert.ok(left > 0 && right < 159 && right - left > 160 * least, `${left} to ${right} at ${time} s`);
    }
    await page.setViewportSize(PHONE.viewport);
    await page.getByText(/Scroll sideways/).waitFor();
  }));

test("the viewer reads the slider's own generation of a long run, and knows that it has stopped", async (t) => {
  cpSync(join(folder, "swim"), join(folder, "long"), { recursive: true });
  const rows = Array.from({ length: 1200 }, (_, generation) => `${generation},${generation + 100},0\n`);
  writeFileSync(join(folder, "long/stats.csv"), `generation,best,mean\n${rows.join("")}`);
  await visit(await view(t, "long"), PHONE, async (page) => {
    await page.getByText("Generation 1,199").first().waitFor();
    await page.getByLabel("Generation", { exact: true }).fill("601");
    const legend = page.locator(".legend", { hasText: "Generation 601" }).first();
    assert.match(await legend.textContent(), /champion701/);
  });
});

test("the viewer tells a live run from a stopped one, and reloads for another run", async (t) => {
  sphyl("evolve", "--population", "2", "--generations", "1", "--set", "trial.duration=1", "--out", "live");
  const evolving = start(t, "resume", "live", "--generations", "10000000", "--threads", "1");
  const { url, port, stop } = await serve(t, "view", "live", "--port", "0");
  await visit(url, { ...PHONE, tolerated: /409|ERR_/ }, async (page) => {
    await page.getByText("generations so far").waitFor();
    await evolving.stop();
    await page.getByText(/stopped after [\d,]+ of 10,000,000 generations/).waitFor();

    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await stop();
    await assertInView(page.getByText("sphyl view has stopped"));
    await serve(t, "view", "swim", "--port", port);
    await page.getByRole("heading", { name: "swim" }).waitFor();
    await page.getByText("Task: swim · population 24").waitFor();
  });
});

test("a study's report shows its figures and tables, and plays a champion", async () => {
  const conditions = ["--condition", "plain:", "--condition", `${CREATURE_NAME}:search.elite=0.5`];
  sphyl("sweep", ...SMALL.split(" "), ...conditions, "--seeds", "1..2", "--out", "study");
  await visit(report("study"), {}, async (page) => {
    await page.getByRole("cell", { name: CREATURE_NAME }).first().waitFor();
    const decode = (images) => Promise.all(images.map((image) => image.decode()));
    assert.equal((await page.locator("img").evaluateAll(decode)).length, 2 + 4);
    await page.getByLabel("Watch condition = plain, seed 1").click();
    await page.waitForFunction(() => parseFloat(document.querySelector(".clock").textContent) > 0);
  });
});

test("a study's report says who won, and keeps medians and p in view with three varied keys", async () => {
  const keys = ["task=swim,walk", "genome.oscillator_bias=0.25,0.5", "population=2,40"].flatMap((key) => ["--vary", key]);
  const tiny = "--generations 1 --set trial.duration=0.5 --set trial.settle=0.2 --set confirm.enabled=false";
  sphyl("sweep", ...tiny.split(" "), ...keys, "--seeds", "1..5", "--out", "three");
  const url = report("three", "--column", "evaluations");
  for (const width of [390, 900]) {
    await visit(url, { viewport: { width, height: 700 } }, async (page) => {
      const lead = page.locator(".findings p").first();
      await assertInView(lead);
      assert.match(await lead.textContent(), /^population = 40 is highest in 4 of the 4 combinations of task and /);
      await assertFits(page, ".table, .findings");
      const pair = await page.locator(".significant").first().locator("td:visible").allTextContents();
      assert.match(pair.slice(0, 4).join(" | "), /^40 vs 2 \| [\d.]+ vs [\d.]+ \| 0\.0[0-4]\d* \| 1\.00$/);
    });
  }
});

test("a page shows its task's own figures, and warns of a contest's fitness", async () => {
  await visit(report("hound"), {}, async (page) => {
    const [, shown] = (await page.locator(".facts").innerText()).match(/Approach\n(.*) m\/s\n.*\nLights reached/);
    assert.equal(Number(shown), Number(JSON.parse(sphyl("eval", "hound", "--json")).light_speed.toPrecision(3)));
    assert.equal(await page.locator(".notice").count(), 0);
  });
  sphyl(..."evolve --task compete --population 4 --generations 2 --set trial.duration=1 --out contest".split(" "));
  await visit(report("contest"), {}, async (page) => {
    assert.match(await page.locator(".facts").innerText(), /against its own rivals only.*\nFinal gap/);
    assert.match(await page.locator("#evolution .notice").textContent(), /only against the rivals/);
  });
});

test("a model plays with its meshes in their colours, and its names stay text", async (t) => {
  const name = "<img src=x onerror=alert(1)>";
  const turntable = readFileSync(new URL("../../../tests/looks/turntable.xml", import.meta.url), "utf8");
  const foot = '<geom size=".1" contype="1"/></body><geom type="plane" size="1 1 1" conaffinity="1"/></worldbody>';
  const standing = turntable.replace("</worldbody>", `<body name="&lt;b&gt;foot" pos="0 0 .1"><joint type="slide"/>${foot}`);
  writeFileSync(join(folder, `${name}.xml`), standing.replace('qpos="0.5" qvel="1"', 'qpos="0 0" qvel="1 0"'));
  const { url } = await serve(t, "view", `${name}.xml`, "--keyframe", "spin", "--duration", "2", "--port", "0");
  await visit(url, {}, async (page) => {
    await assertNamed(page, name);
    assert.equal(await page.locator(".footfall text").first().textContent(), "<b>foot");
    const rgba = await pixels(page);
    for (const hue of [[1, 0, 0], [1, 0, 1], [0, 1, 0], [0, 0, 1]]) {
      const levels = (i, strong) => rgba.slice(i, i + 3).filter((_, k) => hue[k] === strong);
      const own = rgba.filter((_, i) => i % 4 === 0 && Math.min(...levels(i, 1)) > 2 * Math.max(...levels(i, 0)));
      assert.ok(own.length > 10, `${own.length} pixels of ${hue}`);
    }
    await assertPlays(page);
  });
  await visit(url, PHONE, (page) => assertFits(page, "h1, .facts b"));
});
