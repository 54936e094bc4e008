// The player alone, which fills a frame in a notebook.

import { fill, pageData } from "sphyl/dom.js";
import { Motion } from "sphyl/motion.js";
import { Player } from "sphyl/player.js";

/** @type {{title: string, clip: Clip}} */
const { title, clip } = pageData();
const player = new Player();

document.body.classList.add("framed");
fill(document.body, player.element);
player.show(new Motion(clip), title);
