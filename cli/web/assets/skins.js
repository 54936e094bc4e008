// A model's meshes, from the bytes that skins.rs writes.

/** @typedef {{vertices: Uint8Array, indices: Uint32Array}} Skin */

/** Three floats, then a normal as four signed bytes. */
export const VERTEX_BYTES = 16;

/** @param {ArrayBuffer} bytes */
export function unpackSkins(bytes) {
  /** @type {Skin[]} */
  const skins = [];
  for (let at = 0; at < bytes.byteLength; ) {
    const [vertexCount, triangleCount] = new Uint32Array(bytes, at, 2);
    const vertices = new Uint8Array(bytes, at + 8, VERTEX_BYTES * vertexCount);
    const indices = new Uint32Array(bytes, at + 8 + vertices.length, 3 * triangleCount);
    skins.push({ vertices, indices });
    at = indices.byteOffset + indices.byteLength;
  }
  return skins;
}
