// A whole pond in 3D. It plays one turn while it asks for the next, and can follow a swimmer.
import { Camera, pin, project } from "sphyl/camera.js";
import { fill, html, number } from "sphyl/dom.js";
import { direction, length, mix, subtract } from "sphyl/maths.js";
import { Motion } from "sphyl/motion.js";
import { detailAmongMany, NO_WEBGL, Screen } from "sphyl/screen.js";
import { groundUniforms } from "sphyl/surroundings.js";

/** @import { Viewpoint } from "sphyl/camera.js" */
/** @import { PlacedSolid } from "sphyl/motion.js" */
/** @import { Dot } from "sphyl/scene.js" */

const SPEEDS = [0.25, 0.5, 1, 2];
const KEYS = "Space pauses, arrows orbit, + and − zoom, Escape shows the whole pond.";
/** In metres: the radius of a large swimmer, and of what is kept in view around one that is followed. */
const REACH = 2;
const CLOSE_UP = 3.5;
/** In pixels: how near to a swimmer a click must be, and how far it may slip. */
const AIM = 40;
const SLIP = 5;
/** The seconds in which the camera closes most of the gap to where it should be. */
const EASING = 0.4;
const FOOD = { size: 0.24, colour: [0.98, 1, 0.88, 0.9] };
const EDGE = { size: 0.1, colour: [0.7, 0.88, 1, 0.35] };
const BEAM = { size: 0.05, colour: [1, 0.66, 0, 0.9] };
/** The most relatives that get a label. */
const MOST_TAGS = 24;

/**
 * Dots from one point to another.
 * @type {(from: Vec3, to: Vec3, count: number, style: Omit<Dot, "position">) => Dot[]}
 */
const dotted = (from, to, count, style) =>
  Array.from({ length: count }, (_, i) => ({ position: mix(from, to, i / count), ...style }));

/**
 * The twelve edges of the pond's box.
 * @param {Vec3} half
 */
function outline(half) {
  /** @type {(bits: number) => Vec3} */
  const corner = (bits) => /** @type {Vec3} */ (half.map((size, axis) => ((bits >> axis) & 1 ? size : -size)));
  return [0, 1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
    [0, 1, 2].flatMap((axis) => {
      const count = (bits >> axis) & 1 ? 0 : Math.ceil((120 * half[axis]) / Math.max(...half));
      return dotted(corner(bits), corner(bits | (1 << axis)), count, EDGE);
    }),
  );
}

/** A turn, unpacked. */
class Reel {
  /** @param {PondTurn} turn */
  constructor(turn) {
    this.turn = turn;
    this.motion = new Motion(turn.clip);
    this.dots = [...turn.food.map((position) => ({ position, ...FOOD })), ...outline(turn.half_size)];
    let next = 0;
    /** The place of each swimmer's first solid, by its id. */
    this.roots = new Map(turn.swimmers.map(({ id, solids }) => [id, (next += solids) - solids]));
  }
}

/** Sends "turn" when another begins, and "pick" with the id of a swimmer that is clicked, or null. */
export class PondPlayer extends EventTarget {
  /** @type {Reel?} */
  #reel = null;
  /** @type {Reel?} */
  #next = null;
  /** Seconds into the turn. */
  #time = 0;
  #wanted = 0;
  #isAsking = false;
  #playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  #frameRequested = false;
  /** @type {number?} */
  #lastFrame = null;
  /** @type {number?} */
  #followed = null;
  /** @type {Map<number, HTMLElement>} */
  #tags = new Map();
  /** @type {{focus: Vec3, radius: number}?} */
  #framing = null;
  /** @type {{solids: PlacedSolid[], viewpoint: Viewpoint}?} What was last drawn. */
  #drawn = null;
  #fetchTurn;

  #camera = new Camera(12);
  #canvas = html("canvas", { tabindex: 0, role: "img", "aria-label": `The pond. ${KEYS}` });
  #screen = new Screen(this.#canvas, () => this.#redraw(), { ...detailAmongMany(), sharpness: 1 });
  #caption = html("p", { class: "caption" });
  #labels = html("div");
  #pause = html("button");
  #speed = html("select", { "aria-label": "Speed" }, ...SPEEDS.map((value) => html("option", { value }, `${value}×`)));

  /**
   * @param {(number: number) => Promise<PondTurn | undefined>} fetchTurn That turn, or a later one.
   * @param {...HTMLElement} controls Go beside its own.
   */
  constructor(fetchTurn, ...controls) {
    super();
    this.#fetchTurn = fetchTurn;
    this.#speed.value = "1";
    const help = html("p", { class: "help" }, `Click a swimmer to follow it. Drag to orbit. ${KEYS}`);
    const stage = html("div", { class: "stage" }, this.#canvas, this.#labels, this.#caption, help);
    const bar = html("div", { class: "controls" }, html("div", {}, this.#pause, this.#speed, ...controls));
    this.element = html("div", { class: "player card pond" }, stage, bar);
    if (!this.#screen.works) fill(stage, html("p", { class: "unsupported" }, NO_WEBGL));

    this.#pause.addEventListener("click", () => this.#play(!this.#playing));
    this.#camera.listen(this.#canvas, () => this.#redraw());
    this.#canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key === " ") this.#play(!this.#playing);
      else if (event.key === "Escape") this.dispatchEvent(new CustomEvent("pick", { detail: null }));
      else if (!this.#camera.obey(event.key.toLowerCase())) return;
      event.preventDefault();
      this.#redraw();
    });
    let pressed = [0, 0];
    this.#canvas.addEventListener("pointerdown", ({ offsetX, offsetY }) => (pressed = [offsetX, offsetY]));
    this.#canvas.addEventListener("click", ({ offsetX: x, offsetY: y }) => {
      if (Math.hypot(x - pressed[0], y - pressed[1]) <= SLIP) this.#pick(x, y);
    });
    new ResizeObserver(() => this.#redraw()).observe(this.#canvas);
    this.#play(this.#playing);
  }

  get isPlaying() {
    return this.#playing;
  }

  get turn() {
    return this.#reel?.turn;
  }

  /**
   * Goes on from this turn, as soon as it has come.
   * @param {number} turn
   */
  jumpTo(turn) {
    [this.#wanted, this.#next, this.#time] = [turn, null, Infinity];
    this.#redraw();
  }

  /**
   * @param {number?} id With none, it shows the whole pond.
   * @param {Map<number, string>} labels For the swimmers that are to be marked.
   */
  follow(id, labels) {
    if (id !== this.#followed) this.#camera.reset();
    this.#followed = id;
    const tags = [...labels].slice(0, MOST_TAGS);
    this.#tags = new Map(tags.map(([id, label]) => [id, html("p", { class: "tag", hidden: "" }, label)]));
    fill(this.#labels, ...this.#tags.values());
    this.#redraw();
  }

  /** @param {boolean} playing */
  #play(playing) {
    this.#playing = playing;
    fill(this.#pause, playing ? "Pause" : "Play");
    this.#redraw();
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #pick(x, y) {
    if (!this.#reel || !this.#drawn) return;
    let [nearest, least] = [/** @type {number?} */ (null), AIM];
    for (const [id, root] of this.#reel.roots) {
      const [left, top, ahead] = project(this.#drawn.solids[root].position, this.#drawn.viewpoint);
      const gap = Math.hypot(left * this.#canvas.clientWidth - x, top * this.#canvas.clientHeight - y);
      if (ahead > 0 && gap < least) [nearest, least] = [id, gap];
    }
    if (nearest !== null) this.dispatchEvent(new CustomEvent("pick", { detail: nearest }));
  }

  async #ask() {
    const wanted = this.#wanted;
    this.#isAsking = true;
    const turn = await this.#fetchTurn(wanted);
    if (!turn) await new Promise((resolve) => setTimeout(resolve, 1000));
    this.#isAsking = false;
    if (turn && wanted === this.#wanted) [this.#next, this.#wanted] = [new Reel(turn), turn.number + 1];
    this.#redraw();
  }

  #redraw() {
    if (this.#frameRequested) return;
    this.#frameRequested = true;
    requestAnimationFrame((now) => {
      this.#frameRequested = false;
      const elapsed = Math.min((now - (this.#lastFrame ?? now)) / 1000, 0.25);
      const isRunning = this.#playing && this.#reel !== null && this.#reel.roots.size > 0;
      if (isRunning) this.#time += elapsed * Number(this.#speed.value);
      this.#changeReel();
      if (!this.#next && !this.#isAsking) void this.#ask();
      const isMoving = this.#reel !== null && this.#draw(this.#reel, elapsed);
      this.#lastFrame = isRunning || isMoving ? now : null;
      if (isRunning || isMoving) this.#redraw();
    });
  }

  #changeReel() {
    const beyond = this.#reel ? this.#time - this.#reel.motion.duration : 0;
    if (beyond < 0 || !this.#next) return;
    // After a wait or a jump, the next turn is shown from its start.
    [this.#reel, this.#next, this.#time] = [this.#next, null, beyond < 0.25 ? beyond : 0];
    this.dispatchEvent(new Event("turn"));
    this.#redraw();
  }

  /**
   * Says whether the camera is still on its way.
   * @param {Reel} reel
   * @param {number} elapsed
   */
  #draw({ turn, motion, dots, roots }, elapsed) {
    const time = Math.min(this.#time, motion.duration);
    const solids = motion.solids(time);
    // Only what is near the focus casts a shadow.
    for (const solid of solids) solid.scenery = true;
    /** @type {(id: number?) => Vec3 | undefined} */
    const placeOf = (id) => solids[roots.get(id ?? -1) ?? -1]?.position;
    const followed = placeOf(this.#followed);
    const goal = turn.swimmers.find(({ id }) => id === this.#followed)?.goal;

    const whole = { focus: /** @type {Vec3} */ ([0, 0, 0]), radius: 0.82 * length(turn.half_size) };
    const aim = followed ? { focus: followed, radius: CLOSE_UP } : whole;
    const was = this.#framing ?? aim;
    const share = 1 - Math.exp(-elapsed / EASING);
    const { focus, radius } = (this.#framing = {
      focus: mix(was.focus, aim.focus, share),
      radius: was.radius + share * (aim.radius - was.radius),
    });

    const count = turn.swimmers.length;
    fill(this.#caption, `${(turn.time + time).toFixed(1)} s · ${count ? `${number(count)} alive` : "extinct"}`);
    const scene = {
      onLand: false,
      inWater: true,
      groundHides: false,
      ground: groundUniforms(turn.clip),
      blocks: undefined,
      lamps: [],
      markers: [],
      centre: focus,
      reach: REACH,
      square: 1,
      sun: direction(-1.7, 0.95),
      solids,
      dots: followed && goal ? [...dots, ...dotted(goal, followed, 24, BEAM)] : dots,
    };
    this.#screen.draw(scene, (aspect) => {
      const viewpoint = this.#camera.around(focus, radius, aspect);
      this.#drawn = { solids, viewpoint };
      for (const [id, tag] of this.#tags) {
        const place = placeOf(id);
        tag.hidden = !place || project(place, viewpoint)[2] <= 0;
        if (place) pin(tag, [place[0], place[1], place[2] + 0.5], viewpoint);
      }
      return viewpoint;
    });
    return length(subtract(focus, aim.focus)) + Math.abs(radius - aim.radius) > 0.01;
  }
}
