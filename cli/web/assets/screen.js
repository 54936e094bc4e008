// A canvas that draws 3D scenes at the size that the page gives it.

import { Renderer } from "sphyl/renderer.js";

/** @import { Viewpoint } from "sphyl/camera.js" */
/** @import { Scene } from "sphyl/scene.js" */

export const NO_WEBGL = "The 3D player needs WebGL2, which this browser does not offer.";

/** How finely to draw. Without a graphics card, six pictures at once must be coarse to move at all. */
export const FINE = { shadowPixels: 1024, facets: 6, antialias: true, sharpness: 1 };
const SMALL = { ...FINE, shadowPixels: 512 };
const COARSE = { shadowPixels: 128, facets: 2, antialias: false, sharpness: 0.7 };

/** Whether WebGL runs on the processor. */
function isEmulated() {
  const gl = document.createElement("canvas").getContext("webgl2");
  const names = gl?.getExtension("WEBGL_debug_renderer_info");
  const renderer = names ? gl?.getParameter(names.UNMASKED_RENDERER_WEBGL) : "";
  gl?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(renderer);
}

/** @type {typeof FINE | undefined} */
let amongMany;

/** The detail for one of several pictures on a page. */
export function detailAmongMany() {
  return (amongMany ??= isEmulated() ? COARSE : SMALL);
}

/**
 * Gives a canvas a pixel for each of the display's, up to twice the page's.
 * @param {HTMLCanvasElement} canvas
 * @param {number} [sharpness] The share of those, along each side.
 * @returns {boolean} Whether it has any.
 */
export function fit(canvas, sharpness = 1) {
  const density = sharpness * Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * density);
  const height = Math.round(canvas.clientHeight * density);
  if (width === 0 || height === 0) return false;
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  return true;
}

export class Screen {
  #canvas;
  #detail;
  /** @type {Renderer?} */
  #renderer = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} redraw Called when a lost context is back.
   * @param {typeof FINE} [detail]
   */
  constructor(canvas, redraw, detail = FINE) {
    this.#canvas = canvas;
    this.#detail = detail;
    const gl = canvas.getContext("webgl2", { alpha: false, antialias: detail.antialias });
    this.works = gl !== null;
    if (!gl) return;
    this.#renderer = new Renderer(gl, detail);
    // Without this, the browser never gives a lost context back.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = new Renderer(gl, detail);
      redraw();
    });
  }

  /**
   * @param {Scene} scene
   * @param {(aspect: number) => Viewpoint} viewpoint For a picture of this width over height.
   */
  draw(scene, viewpoint) {
    const canvas = this.#canvas;
    if (!fit(canvas, this.#detail.sharpness)) return;
    this.#renderer?.draw(scene, viewpoint(canvas.width / canvas.height));
  }
}
