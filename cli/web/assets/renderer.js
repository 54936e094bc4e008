// Draws solids and meshes, their shadow, dots and a backdrop with WebGL2.

import { TEXELS } from "sphyl/blocks.js";
import { direction, eyeAxes, length, orthographic, perspective, scale, subtract } from "sphyl/maths.js";
import { SHADERS } from "sphyl/shaders.js";
import { VERTEX_BYTES } from "sphyl/skins.js";

/** @import { PlacedSolid } from "sphyl/motion.js" */
/** @import { Viewpoint } from "sphyl/camera.js" */
/** @import { Scene } from "sphyl/scene.js" */
/** @import { Skin } from "sphyl/skins.js" */
/** @typedef {Record<string, number | boolean | number[]>} Uniforms */
/** @typedef {{shadowPixels: number, facets: number}} Detail `facets` are in a quarter of a circle. */

/** A box's edges are rounded by this share of its least half size, to catch the light. */
const BEVEL = 0.12;
/** Scenery casts a shadow if it lies within this many reaches. More would make the map too coarse. */
const SHADOW_REACH = 2.5;

/**
 * One mesh serves for balls, capsules and boxes: a sphere cut into octants, each of which the
 * shader moves to a corner of the solid's core. A vertex is that corner's signs, then the normal.
 * @param {number} facets
 */
function roundedBox(facets) {
  const quarter = Array.from({ length: facets + 1 }, (_, i) => i / facets);
  const meridians = [[1, 1], [-1, 1], [-1, -1], [1, -1]].flatMap(([x, y], quadrant) =>
    quarter.map((share) => ({ x, y, angle: quadrant + share })),
  );
  const parallels = [
    { spread: 0, z: -1, angle: -1 },
    ...quarter.map((share) => ({ spread: 1, z: -1, angle: share - 1 })),
    ...quarter.map((share) => ({ spread: 1, z: 1, angle: share })),
    { spread: 0, z: 1, angle: 1 },
  ];
  const vertices = parallels.flatMap(({ spread, z, angle: latitude }) =>
    meridians.flatMap(({ x, y, angle }) => {
      const normal = direction((angle * Math.PI) / 2, (latitude * Math.PI) / 2);
      return [x * spread, y * spread, z, ...normal];
    }),
  );
  const around = meridians.length;
  const indices = parallels.slice(1).flatMap((_, row) =>
    meridians.flatMap((_, column) => {
      const [a, b] = [row * around + column, row * around + ((column + 1) % around)];
      return [a, b, b + around, a, b + around, a + around];
    }),
  );
  return { vertices: new Float32Array(vertices), indices: new Uint16Array(indices) };
}

/** @param {PlacedSolid} solid */
function instance({ position, orientation, core, radius, colour }) {
  const bevel = BEVEL * Math.min(...core);
  const size = [...core.map((half) => half - bevel), radius + bevel];
  return [...position, ...orientation, ...size, ...colour];
}

/**
 * The solids that cast shadows, and the radius of a ball that holds them.
 * @param {Scene} scene
 */
function shadowCasters({ solids, centre, reach }) {
  /** @param {PlacedSolid} solid */
  const extent = ({ position, core, radius }) => length(subtract(position, centre)) + length(core) + radius;
  const near = solids.filter((solid) => solid.scenery && !solid.terrain && extent(solid) < SHADOW_REACH * reach);
  return { casters: [...solids.filter((solid) => !solid.scenery), ...near], radius: Math.max(1.05 * reach, ...near.map(extent)) };
}

export class Renderer {
  /** @type {WebGL2RenderingContext} */
  #gl;
  #programs;
  #solids;
  #dots;
  #shadowTarget;
  #shadowMap;
  #shadowPixels;
  /** @type {Float32Array | undefined} What the texture of the ground's blocks holds. */
  #blocks;
  /** @type {WeakMap<Skin, WebGLVertexArrayObject>} */
  #skins = new WeakMap();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Detail} detail
   */
  constructor(gl, { shadowPixels, facets }) {
    this.#shadowPixels = shadowPixels;
    this.#gl = gl;
    const sources = Object.entries(SHADERS);
    this.#programs = Object.fromEntries(sources.map(([name, pair]) => [name, this.#link(pair)]));

    const { vertices, indices } = roundedBox(facets);
    const layout = this.#newLayout();
    this.#newBuffer(0, [3, 3], 0);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    this.#solids = { layout, buffer: this.#newBuffer(2, [3, 4, 4, 3], 1), indices: indices.length };
    this.#dots = { layout: this.#newLayout(), buffer: this.#newBuffer(0, [4, 4], 0) };

    this.#shadowMap = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, this.#shadowMap);
    gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, shadowPixels, shadowPixels);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl.CLAMP_TO_EDGE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl.CLAMP_TO_EDGE);
    this.#shadowTarget = gl.createFramebuffer();
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, this.#shadowMap, 0);

    // The second texture unit stays the active one.
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    this.#uploadBlocks(new Float32Array(4 * TEXELS));
    this.#use("backdrop", {});
    gl.uniform1i(gl.getUniformLocation(this.#programs.backdrop.program, "blocks"), 1);

    gl.enable(gl.CULL_FACE);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @param {string[]} sources The vertex shader, then the fragment shader. */
  #link(sources) {
    const gl = this.#gl;
    const program = gl.createProgram();
    const logs = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((type, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, sources[i]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return gl.getShaderInfoLog(shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error([...logs, gl.getProgramInfoLog(program)].join("\n"));
    }
    return { program, places: /** @type {Map<string, WebGLUniformLocation?>} */ (new Map()) };
  }

  #newLayout() {
    const layout = this.#gl.createVertexArray();
    this.#gl.bindVertexArray(layout);
    return layout;
  }

  /**
   * Binds a new buffer of interleaved attributes.
   * @param {number} location Of the first attribute.
   * @param {number[]} sizes
   * @param {number} divisor 1 for a value per instance, and 0 for one per vertex.
   */
  #newBuffer(location, sizes, divisor) {
    const gl = this.#gl;
    const buffer = gl.createBuffer();
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    const stride = 4 * sizes.reduce((sum, size) => sum + size);
    let offset = 0;
    sizes.forEach((size, i) => {
      gl.enableVertexAttribArray(location + i);
      gl.vertexAttribPointer(location + i, size, gl.FLOAT, false, stride, offset);
      gl.vertexAttribDivisor(location + i, divisor);
      offset += 4 * size;
    });
    return buffer;
  }

  /**
   * @param {keyof typeof SHADERS} name
   * @param {Uniforms} uniforms
   */
  #use(name, uniforms) {
    const gl = this.#gl;
    const { program, places } = this.#programs[name];
    gl.useProgram(program);
    for (const [key, value] of Object.entries(uniforms)) {
      if (!places.has(key)) places.set(key, gl.getUniformLocation(program, key));
      const place = places.get(key) ?? null;
      if (!Array.isArray(value)) gl.uniform1f(place, Number(value));
      else if (value.length === 3) gl.uniform3fv(place, value);
      else gl.uniformMatrix4fv(place, false, value);
    }
  }

  /**
   * @param {{layout: WebGLVertexArrayObject, buffer: WebGLBuffer}} target
   * @param {number[]} values
   */
  #upload({ layout, buffer }, values) {
    const gl = this.#gl;
    gl.bindVertexArray(layout);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(values), gl.STREAM_DRAW);
  }

  /** @param {Float32Array} texels */
  #uploadBlocks(texels) {
    const gl = this.#gl;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, TEXELS, texels.length / (4 * TEXELS), 0, gl.RGBA, gl.FLOAT, texels);
    this.#blocks = texels;
  }

  /** @param {Skin} skin */
  #uploadSkin(skin) {
    const gl = this.#gl;
    const layout = this.#newLayout();
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ARRAY_BUFFER, skin.vertices, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, 3, gl.FLOAT, false, VERTEX_BYTES, 0);
    gl.enableVertexAttribArray(1);
    gl.vertexAttribPointer(1, 4, gl.BYTE, true, VERTEX_BYTES, 12);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, skin.indices, gl.STATIC_DRAW);
    this.#skins.set(skin, layout);
    return layout;
  }

  /** @param {PlacedSolid[]} solids */
  #drawSolids(solids) {
    const gl = this.#gl;
    const plain = solids.filter((solid) => !solid.skin);
    this.#upload(this.#solids, plain.flatMap(instance));
    gl.drawElementsInstanced(gl.TRIANGLES, this.#solids.indices, gl.UNSIGNED_SHORT, 0, plain.length);

    // A mesh may be open, or wound either way. To the shader, its points are corners of a unit core.
    gl.disable(gl.CULL_FACE);
    for (const { skin, position, orientation, colour } of solids) {
      if (!skin) continue;
      gl.bindVertexArray(this.#skins.get(skin) ?? this.#uploadSkin(skin));
      gl.vertexAttrib3fv(2, position);
      gl.vertexAttrib4fv(3, orientation);
      gl.vertexAttrib4f(4, 1, 1, 1, 0);
      gl.vertexAttrib3fv(5, colour);
      gl.drawElements(gl.TRIANGLES, skin.indices.length, gl.UNSIGNED_INT, 0);
    }
    gl.enable(gl.CULL_FACE);
  }

  /**
   * @param {Scene} scene
   * @param {Viewpoint} viewpoint
   */
  draw(scene, { eye, back, spread }) {
    const gl = this.#gl;
    const { onLand, inWater, groundHides, reach, sun, square } = scene;
    const { casters, radius } = shadowCasters(scene);
    const shadowFromWorld = orthographic(scene.centre, sun, radius);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadowTarget);
    gl.viewport(0, 0, this.#shadowPixels, this.#shadowPixels);
    gl.enable(gl.DEPTH_TEST);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#use("shadow", { clipFromWorld: shadowFromWorld });
    this.#drawSolids(casters);

    const clipFromWorld = perspective(eye, back, spread, 0.05 * reach);
    const shared = { clipFromWorld, shadowFromWorld, eye, sun, reach, onLand, inWater, square };
    const [right, up] = eyeAxes(back);
    const sight = { right: scale(right, spread[0]), up: scale(up, spread[1]) };
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.depthFunc(gl.ALWAYS);
    gl.bindVertexArray(null);
    if (scene.blocks && scene.blocks !== this.#blocks) this.#uploadBlocks(scene.blocks);
    this.#use("backdrop", { ...shared, ...sight, ...scene.ground, ahead: scale(back, -1), groundHides });
    gl.drawArrays(gl.TRIANGLES, 0, 3);

    gl.depthFunc(gl.LESS);
    this.#use("solid", { ...shared, glowing: false });
    this.#drawSolids(scene.solids.filter((solid) => !solid.terrain));
    this.#use("terrain", shared);
    this.#drawSolids(scene.solids.filter((solid) => solid.terrain));

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.#use("dot", { ...shared, pixelsPerRadian: gl.drawingBufferHeight / (2 * spread[1]) });
    const dots = scene.dots.flatMap((dot) => [...dot.position, dot.size, ...dot.colour]);
    this.#upload(this.#dots, dots);
    gl.drawArrays(gl.POINTS, 0, scene.dots.length);
    gl.depthMask(true);
    gl.disable(gl.BLEND);

    // Forces start under a foot and point into it, so they are drawn through the body.
    gl.disable(gl.DEPTH_TEST);
    this.#use("solid", { ...shared, glowing: true });
    this.#drawSolids([...scene.lamps, ...scene.markers]);
  }
}
