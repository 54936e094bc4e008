// Measures `sphyl breed` in Chromium, and asserts nothing: node --test cli/web/tests/breed-speed.js

import { test } from "node:test";

import { serve, visit } from "./support.js";

const PICKS = Number(process.env.PICKS ?? 20);
const LAPTOP = { viewport: { width: 1366, height: 768 }, reducedMotion: "no-preference" };
const CASES = {
  "creatures in water": "creatures",
  "creatures on land": "creatures --task walk",
  biomorphs: "biomorphs",
  // Every agent sees most others, which is the most work that Table 1 allows.
  "swarms of 500": "swarms --from diamond --set genome.agents=[500,500]",
};

/** In the page: milliseconds from a click until the next six have been drawn, and a frame has begun. */
async function timePick(place) {
  const frame = () => new Promise(requestAnimationFrame);
  const gallery = document.querySelector(".gallery");
  const [before, started] = [gallery.dataset.brood, performance.now()];
  document.querySelectorAll(".pick")[place].click();
  while (gallery.dataset.brood === before) await frame();
  await frame();
  return performance.now() - started;
}

/** In the page: how many different frames are drawn in a second. */
async function frameRate(seconds) {
  const [clocks, started] = [new Set(), performance.now()];
  while (performance.now() - started < 1000 * seconds) {
    await new Promise(requestAnimationFrame);
    clocks.add(document.querySelector(".gallery").dataset.clock);
  }
  return (clocks.size - 1) / ((performance.now() - started) / 1000);
}

for (const [index, [name, words]] of Object.entries(CASES).entries()) {
  test(name, async (t) => {
    const flags = ["--seed", "1", "--port", "0", "--out", `case-${index}`];
    await visit((await serve(t, "breed", ...words.split(" "), ...flags)).url, LAPTOP, async (page) => {
      await page.locator("[data-clock][data-brood]").waitFor();
      await page.waitForTimeout(1000);
      const rate = await page.evaluate(frameRate, 3);
      const times = [];
      for (let pick = 0; pick < PICKS; pick++) {
        times.push(Math.round(await page.evaluate(timePick, 1 + (pick % 5))));
        await page.waitForTimeout(300);
      }
      times.sort((a, b) => a - b);
      const [median, most] = [times[PICKS >> 1], times.at(-1)];
      t.diagnostic(`${name}: median ${median} ms, slowest ${most} ms; ${rate.toFixed(1)} frames a second`);
    });
  });
}
