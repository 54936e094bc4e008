// The page of `sphyl view` for a model. It holds the motion, and asks the server for the meshes.

import { counted, fill, html, number, pageData } from "sphyl/dom.js";
import { Footfall } from "sphyl/footfall.js";
import { Motion } from "sphyl/motion.js";
import { Player } from "sphyl/player.js";
import { fact, notices, section } from "sphyl/sections.js";
import { ask } from "sphyl/server.js";
import { unpackSkins } from "sphyl/skins.js";

const SERVER_GONE = "sphyl view stopped before it had sent the meshes. Start it again, and reload this page.";

/** @type {ModelDetails} */
const { title, warnings, link_names, degrees_of_freedom, actuators, mass, triangles, clip } = pageData();

const player = new Player("model");
const footfall = new Footfall(player, link_names);
const messages = html("div", { role: "status" });
const facts = html(
  "dl",
  { class: "facts card" },
  fact("Body", counted(link_names.length, "link"), `${number(mass)} kg`),
  fact("Degrees of freedom", number(degrees_of_freedom), counted(actuators, "actuator")),
  fact("Drawn", counted(clip.solids.length, "shape"), triangles > 0 ? counted(triangles, "triangle") : ""),
);
const remarks = html("details", { class: "card warnings" }, html("summary", {}, counted(warnings.length, "warning")));
remarks.append(...notices(warnings));
const hero = html("div", { class: "hero" }, player.element, facts);

footfall.element.hidden = true;
fill(
  document.body,
  html("header", {}, html("div", {}, html("h1", {}, title), html("p", {}, `Simulated for ${number(clip.trial_duration)} s`))),
  html("main", {}, messages, section("champion", "Model", hero, footfall.element, warnings.length > 0 && remarks)),
);

const { value, error } = await ask("/skins");
if (value) {
  const motion = new Motion(clip, unpackSkins(value));
  player.show(motion, "");
  footfall.show(motion);
} else {
  fill(messages, ...notices([error ?? SERVER_GONE]));
}
