// `sphyl breed` in a real browser.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { assertFits, assertInView, doubleClick, folder, PHONE, serve, sphyl, visit } from "./support.js";

const SMALL_SWARMS = "swarms --set genome.agents=[10,20] --set trial.duration=1";
const NAME = '<img src=x onerror="document.title=1"> Rex';

const breed = (t, words, port = "0") => serve(t, "breed", ...words.split(" "), "--seed", "1", "--port", port);
const named = (page, name) => page.getByRole("button", { name, exact: true });
const titles = (page) => page.locator(".candidate b").allTextContents();
const shows = (page, set) => page.locator(`[data-brood="${set}"][aria-busy=false]`).waitFor();

const rate = (page) => page.getByLabel("Mutation rate");
const get = async (url) => (await (await fetch(url)).json()).value;

/** Does what a click would, without the page. */
async function act(url, action) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(action) };
  return (await (await fetch(`${url}session`, post)).json()).value;
}

async function saveAs(page, number, name) {
  await named(page, `Save ${number}`).click();
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Runs the race to its end, and asserts that it agrees with the captions and with `sphyl race`. */
async function assertRaceIsRight(page, url, set) {
  const speeds = (await page.locator(".foot small").allTextContents()).map(parseFloat);
  await named(page, "Race").click();
  await named(page, "Skip to the finish").click();
  const verdict = await page.locator(".verdict:not(:empty)").textContent();
  const rows = await page
    .locator(".standings li")
    .evaluateAll((all) => all.map((row) => [row.firstChild, row.lastChild].map((it) => parseFloat(it.textContent))));

  const files = [];
  for (let place = 0; place < 6; place++) {
    const session = await act(url, { do: "save", brood: set, place, name: `racer ${place}` });
    files.push(join(session.folder, session.saved.at(-1).file));
  }
  const results = sphyl("race", ...files, "--duration", "12", "--json").trim().split("\n").map(JSON.parse);
  const order = results.toSorted((a, b) => a.place - b.place).map(({ lane }) => lane);
  assert.deepEqual(rows.map(([lane]) => lane), order);
  for (const [lane, distance] of rows) {
    assert.ok(Math.abs(distance - results[lane - 1].distance) < 0.006, `lane ${lane}`);
    assert.ok(Math.abs(distance / 12 - speeds[lane - 1]) < 0.006, `caption ${lane}`);
  }
  assert.match(verdict, new RegExp(`^${order[0]} .* wins, with ${rows[0][1].toFixed(2)} m in 12\\ss`));
}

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
  const { url, port, stop } = await breed(t, "creatures");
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
    await rate(page).fill("6");
    await named(page, "Mate 2").click();
    await page.keyboard.press("5");
    await shows(page, 2);
    assert.deepEqual(await titles(page), ["Parent", "Parent", ...Array(4).fill("Child")]);

    await page.reload();
    await shows(page, 2);
    assert.equal(await genes(page, 1), mutant);
    assert.equal(await rate(page).inputValue(), "6");

    await saveAs(page, 4, NAME);
    const file = (await page.locator(".files code").textContent()).replace("sphyl view ", "");
    const saved = JSON.parse(readFileSync(join(folder, file)));
    assert.equal(saved.name, NAME);
    assert.equal(JSON.parse(sphyl("eval", file, "--json")).fitness, saved.fitness);
    assert.equal(await page.locator("img[onerror]").count(), 0);

    await stop();
    await page.keyboard.press("1");
    await page.getByText("sphyl breed has stopped").waitFor();
    await breed(t, "creatures", port);
    await page.getByRole("alert").waitFor({ state: "hidden" });
    assert.equal(await genes(page, 1), mutant);
    await named(page, "Generation 1").click();
    await shows(page, 1);
    assert.equal(await genes(page, 1), chosen);
  });
});

test("a race in water counts travel up and down, and names its winner", async (t) => {
  const { url } = await breed(t, "creatures --out race");
  const climbs = ({ clip: { centres }, speed }) => Math.abs(centres.at(-1)[2] - centres[0][2]) > 0.7 * 12 * speed;
  let set = 0;
  while (!(await get(`${url}brood/${set}`)).some(climbs)) {
    set = (await act(url, { do: "start", choice: 0 })).shown;
    assert.ok(set < 20, "some random creature swims mostly up or down");
  }
  await visit(url, PHONE, async (page) => {
    await shows(page, set);
    await assertRaceIsRight(page, url, set);
    await assertInView(page.locator(".verdict"));
  });
});

test("biomorphs: drawings, a refused edit, an edit, and a race on land", async (t) => {
  const { url } = await breed(t, "biomorphs --set trial.duration=1 --set confirm.enabled=false");
  await visit(url, { ...PHONE, tolerated: /400/ }, async (page) => {
    await shows(page, 0);
    assert.equal((await titles(page))[0], "table");
    const widths = await page.locator(".aside img").evaluateAll((all) => all.map((it) => it.naturalWidth && it.width));
    assert.deepEqual(widths.map((width) => width > 140), Array(6).fill(true));

    await named(page, "Genes 2").click();
    const field = page.getByRole("textbox", { name: "Genes" });
    await field.fill("4, 6, 4, 0, -5, -7, -5, 0, 4");
    await named(page, "Apply").click();
    await assertInView(page.getByRole("dialog").getByRole("alert").getByText("g4"));
    // With 127 branches, its clip would be over its budget at the usual rate.
    await field.fill("4, 6, 4, 3, -5, -7, -5, 0, 7");
    await field.press("Control+Enter");
    await shows(page, 1);
    assert.match(await genes(page, 2), /4, 6, 4, 3, -5/);
    await assertFits(page, ".foot p > *, .strip small");
    await assertRaceIsRight(page, url, 1);
  });
});

test("swarms fit a phone, fly on, start from a preset, and can be copied", async (t) => {
  await visit((await breed(t, "swarms")).url, PHONE, async (page) => {
    await shows(page, 0);
    await page.getByLabel("Start from").selectOption("whirlpool");
    await shows(page, 1);
    await assertAllMove(page, 40);
    await assertFits(page, ".foot p > *, .strip small");

    await named(page, "Mate 6").click();
    await assertInView(page.getByText("Now pick a mate for 6"));
    await page.keyboard.press("Escape");

    await named(page, "Pick 1: whirlpool").click({ button: "right" });
    await named(page, "Copy").click();
    await named(page, "Copied").waitFor();
    const field = page.getByRole("textbox", { name: "Genes" });
    await field.fill("");
    await field.press("Control+V");
    assert.match(await field.inputValue(), /agents = 367\nradius = 54/);
    await named(page, "Close").click();
    await named(page, "Pick 2: Mutant").press("Enter");
    await shows(page, 2);
  });
});

test("redo returns to what was undone, and the editor names the line at fault", async (t) =>
  visit((await breed(t, `${SMALL_SWARMS} --out redo`)).url, { tolerated: /400/ }, async (page) => {
    await shows(page, 0);
    await named(page, "Mate 1").click();
    await page.keyboard.press("2");
    await shows(page, 1);
    await named(page, "Undo").click();
    await shows(page, 0);

    await named(page, "Genes 1").click();
    const field = page.getByRole("textbox", { name: "Genes" });
    const text = await field.inputValue();
    await field.fill(text.replace(/cohesion = .*/, "cohesion = 7"));
    await named(page, "Apply").click();
    assert.match(await page.locator("dialog [role=alert]:not(:empty)").textContent(), /^line 5: cohesion/);
    await field.fill(text.replace(/cohesion = .*/, "cohesion = 0.125"));
    await named(page, "Apply").click();
    await shows(page, 2);

    await named(page, "Mating 1").click();
    await shows(page, 1);
    await named(page, "Undo").click();
    await shows(page, 0);
    await page.reload();
    await shows(page, 0);
    await named(page, "Redo").click();
    await shows(page, 1);
  }));

test("a double click does one thing, and keys in the menu wait for Enter", async (t) => {
  const { url } = await breed(t, `${SMALL_SWARMS} --out once`);
  await visit(url, {}, async (page) => {
    const actions = [];
    page.on("request", (request) => request.method() === "POST" && actions.push(request));
    await shows(page, 0);
    await doubleClick(page, page.locator(".pick").nth(1), () => shows(page, 1));
    await shows(page, 1);

    await named(page, "Save 1").click();
    // Wherever the layout puts it, the dialog's button is moved over a picture.
    const picture = await page.locator(".pick").nth(4).boundingBox();
    await named(page, "Save").evaluate((button, { x, y }) => {
      Object.assign(button.style, { position: "fixed", left: `${x + 20}px`, top: `${y + 40}px` });
    }, picture);
    await doubleClick(page, named(page, "Save"), () => page.getByRole("dialog").waitFor({ state: "detached" }));
    await shows(page, 1);

    await rate(page).fill("7");
    const menu = page.getByLabel("Start from");
    for (const key of ["ArrowDown", "ArrowDown", "w"]) await menu.press(key);
    await page.getByText("Press Enter to start from whirlpool").waitFor();
    await menu.press("Enter");
    await shows(page, 2);
    assert.equal((await titles(page))[0], "whirlpool");
    assert.equal(actions.length, 3);
    assert.equal((await get(`${url}session`)).history[2].mutations, 7);

    await named(page, "Undo").click();
    await shows(page, 1);
    assert.equal(await rate(page).inputValue(), "7");
  });
});

test("what cannot be done says why and for which, and Random is not the last founder's kind", async (t) => {
  const { url } = await breed(t, "creatures --from eel golem hound --out mixed");
  await visit(url, { ...PHONE, tolerated: /400/ }, async (page) => {
    await shows(page, 0);
    await named(page, "Race").click();
    await assertInView(page.getByRole("alert").getByText(/In water: 1 \(eel\).*On land: 2 \(golem\), 3 \(hound\)/));
    await named(page, "Water").click();
    await assertInView(page.getByRole("alert").getByText(/2 \(golem\).*truss/));
    await named(page, "Mate 1").click();
    await page.locator(".pick").nth(1).click();
    await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await assertInView(page.getByRole("alert").getByText("cannot mate"));

    await rate(page).fill("8");
    await named(page, "Land").click();
    await shows(page, 1);
    assert.equal(await rate(page).inputValue(), "8");
    await page.getByLabel("Start from").selectOption("golem");
    await shows(page, 2);
    await page.getByLabel("Start from").selectOption("Random");
    await shows(page, 3);
    for (const { genes, task } of await get(`${url}brood/3`)) {
      assert.deepEqual(["nodes" in JSON.parse(genes), task], [true, "walk"]);
    }
  });
});

test("a tab that was left open does not act on another folder", async (t) => {
  const alice = await breed(t, `${SMALL_SWARMS} --out alice`);
  await visit(alice.url, { tolerated: /409|ERR_CONNECTION/ }, async (page) => {
    await shows(page, 0);
    await alice.stop();
    const again = await breed(t, `${SMALL_SWARMS} --out alice`, alice.port);
    await saveAs(page, 1, "pet");
    rmSync(join(folder, "alice/pet.json"));
    await saveAs(page, 2, "pet");
    assert.equal(await page.locator(".files li").count(), 1);
    assert.match(await page.locator(".files li").textContent(), /pet.json.*candidate 2/);

    await again.stop();
    await breed(t, "swarms --from school --out bob", alice.port);
    await saveAs(page, 1, "pet");
    await page.getByText("this address now serves another session, in bob").waitFor();
    assert.equal((await titles(page))[0], "school");
    assert.deepEqual(readdirSync(join(folder, "bob")).filter((name) => name.endsWith(".json")), []);
  });
});
