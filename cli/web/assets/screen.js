// A canvas that draws 3D scenes at the size that the page gives it.

import { Renderer } from "sphyl/renderer.js";

/** @import { Viewpoint } from "sphyl/camera.js" */
/** @import { Scene } from "sphyl/scene.js" */

export const NO_WEBGL = "The 3D player needs WebGL2, which this browser does not offer.";

/**
 * Gives a canvas a pixel for each of the display's, up to twice the page's.
 * @param {HTMLCanvasElement} canvas
 * @returns {boolean} Whether it has any.
 */
export function fit(canvas) {
  const density = Math.min(devicePixelRatio, 2);
  const width = Math.round(canvas.clientWidth * density);
  const height = Math.round(canvas.clientHeight * density);
  if (width === 0 || height === 0) return false;
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  return true;
}

export class Screen {
  #canvas;
  /** @type {Renderer?} */
  #renderer = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} redraw Called when a lost context is back.
   * @param {number} [shadowPixels]
   */
  constructor(canvas, redraw, shadowPixels) {
    this.#canvas = canvas;
    const gl = canvas.getContext("webgl2", { alpha: false });
    this.works = gl !== null;
    if (!gl) return;
    this.#renderer = new Renderer(gl, shadowPixels);
    // Without this, the browser never gives a lost context back.
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.#renderer = new Renderer(gl, shadowPixels);
      redraw();
    });
  }

  /**
   * @param {Scene} scene
   * @param {(aspect: number) => Viewpoint} viewpoint For a picture of this width over height.
   */
  draw(scene, viewpoint) {
    const canvas = this.#canvas;
    if (fit(canvas)) this.#renderer?.draw(scene, viewpoint(canvas.width / canvas.height));
  }
}
