// GLSL. Light is summed in linear colour, and `display` turns it into sRGB.

import { CELLS, TEXELS } from "sphyl/blocks.js";

const COMMON = `#version 300 es
precision highp float;
precision highp sampler2DShadow;
uniform mat4 clipFromWorld, shadowFromWorld;
uniform vec3 eye, sun;
uniform float reach;
uniform bool onLand, inWater;
`;

const LIGHT = `${COMMON}
uniform sampler2DShadow shadows;
out vec4 pixel;

vec4 display(vec3 colour, float alpha) { return vec4(pow(colour, vec3(1.0 / 2.2)), alpha); }

// The share of the sun that reaches a point.
float sunlight(vec3 point) {
  vec3 place = (shadowFromWorld * vec4(point, 1.0)).xyz * 0.5 + 0.5;
  if (any(greaterThan(abs(place.xy - 0.5), vec2(0.5)))) return 1.0;
  float sum = 0.0;
  for (int x = -1; x <= 1; x++) for (int y = -1; y <= 1; y++) {
    vec2 tap = place.xy + 1.5 * vec2(x, y) / vec2(textureSize(shadows, 0));
    sum += textureLod(shadows, vec3(tap, min(place.z, 0.999) - 0.002), 0.0);
  }
  return sum / 9.0;
}

// What lies infinitely far along a ray.
vec3 horizon(vec3 ray) {
  if (!inWater) return mix(vec3(0.76, 0.82, 0.88), vec3(0.36, 0.56, 0.86), sqrt(max(ray.z, 0.0)));
  vec3 deep = mix(vec3(0.002, 0.018, 0.055), vec3(0.012, 0.17, 0.29), smoothstep(-0.9, 0.0, ray.z));
  return mix(deep, vec3(0.16, 0.55, 0.66), smoothstep(-0.2, 1.0, ray.z));
}
`;

const CHEQUER = `
uniform float square;

vec2 triangle(vec2 p) { return 2.0 * abs(fract(p / 2.0) - 0.5); }

// A square wave's mean over a pixel is the slope of its integral, a triangle wave.
vec3 chequer(vec2 p) {
  vec2 width = fwidth(p) + 1e-4;
  vec2 wave = (triangle(p - 0.5 * width) - triangle(p + 0.5 * width)) / width;
  return mix(vec3(0.63, 0.57, 0.46), vec3(0.82, 0.76, 0.65), 0.5 - 0.5 * wave.x * wave.y);
}
`;

const SOLID_VERTEX = `${COMMON}
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 outward;
layout(location = 2) in vec3 position;
layout(location = 3) in vec4 orientation; // w, x, y, z
layout(location = 4) in vec4 size; // the core's half size, and the radius
layout(location = 5) in vec3 paint;
out vec3 point, normal, colour;

vec3 turned(vec3 v) {
  return v + 2.0 * cross(orientation.yzw, cross(orientation.yzw, v) + orientation.x * v);
}

void main() {
  point = position + turned(corner * size.xyz + outward * size.w);
  normal = turned(outward);
  colour = pow(paint / 255.0, vec3(2.2));
  gl_Position = clipFromWorld * vec4(point, 1.0);
}`;

const SOLID_FRAGMENT = `${LIGHT}
uniform bool glowing;
in vec3 point, normal, colour;

void main() {
  vec3 n = normalize(gl_FrontFacing ? normal : -normal), toEye = normalize(eye - point);
  float direct = max(dot(n, sun), 0.0) * sunlight(point + 0.012 * reach * n);
  vec3 below = inWater ? vec3(0.10, 0.19, 0.26) : vec3(0.27, 0.25, 0.22);
  vec3 ambient = mix(below, vec3(0.40, 0.45, 0.52), 0.5 + 0.5 * n.z);
  float facing = max(dot(n, toEye), 0.0);
  float gloss = 0.3 * pow(max(dot(n, normalize(sun + toEye)), 0.0), 48.0) * direct;
  vec3 rim = 0.25 * pow(1.0 - facing, 3.0) * horizon(reflect(-toEye, n));
  vec3 lit = colour * (ambient + 0.12 * facing + vec3(0.80, 0.75, 0.66) * direct) + gloss + rim;
  pixel = display(glowing ? colour : lit, 1.0);
}`;

const TERRAIN_FRAGMENT = `${LIGHT}${CHEQUER}
in vec3 point, normal, colour;

void main() {
  vec3 n = normalize(gl_FrontFacing ? normal : -normal), ray = point - eye;
  float facing = max(dot(n, sun), 0.0) / sun.z, lit = 0.9 * facing * facing * facing * sunlight(point);
  vec3 ground = 1.3 * colour * chequer(point.xy / square) * mix(vec3(0.42, 0.46, 0.55), vec3(1.0), lit);
  float haze = 24.0 * reach + 3.0 * abs(ray.z);
  pixel = display(mix(horizon(normalize(ray)), ground, exp(-dot(ray, ray) / (haze * haze))), 1.0);
}`;

const BACKDROP_VERTEX = `${COMMON}
uniform vec3 right, up, ahead;
out vec3 sight;

void main() {
  vec2 screen = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0;
  sight = ahead + screen.x * right + screen.y * up;
  gl_Position = vec4(screen, 0.0, 1.0);
}`;

const BLOCKS = `
uniform highp sampler2D blocks;
uniform float highest, period;

struct Hit { float range; vec3 normal; float block; };

vec4 texel(int at) { return texelFetch(blocks, ivec2(at % ${TEXELS}, at / ${TEXELS}), 0); }
vec3 turned(vec4 q, vec3 v) { return v + 2.0 * cross(q.yzw, cross(q.yzw, v) + q.x * v); }

// The first block that a ray meets short of the limit, or -1 at the limit. It goes cell by cell.
Hit toBlocks(vec3 from, vec3 way, float limit) {
  Hit hit = Hit(limit, vec3(0.0, 0.0, 1.0), -1.0);
  float side = period / ${CELLS}.0, gone = max(from.z - highest, 0.0) / max(-way.z, 1e-4);
  vec2 cell = floor((from + gone * way).xy / side), heading = 2.0 * step(0.0, way.xy) - 1.0;
  vec2 slowness = 1.0 / max(abs(way.xy), 1e-9);
  vec2 exits = ((cell + 0.5 + 0.5 * heading) * side - from.xy) * heading * slowness;
  for (int i = 0; i < 160 && gone < hit.range && from.z + gone * way.z < highest + 1e-3; i++) {
    vec2 inTile = mod(cell, ${CELLS}.0);
    ivec2 list = ivec2(texelFetch(blocks, ivec2(inTile.y * ${CELLS}.0 + inTile.x, 0), 0).xy);
    for (int at = list.x; at < list.x + 3 * list.y; at += 3) {
      vec4 centre = texel(at), turn = texel(at + 2), back = vec4(-turn.x, turn.yzw);
      vec3 size = texel(at + 1).xyz, along = turned(back, way), signs = 2.0 * step(0.0, along) - 1.0;
      vec3 start = signs * turned(back, from - centre.xyz - vec3((cell - inTile) * side, 0.0));
      vec3 pace = max(abs(along), 1e-9), enters = (-size - start) / pace, leaves = (size - start) / pace;
      float range = max(enters.x, max(enters.y, enters.z));
      if (range > 0.0 && range < min(min(leaves.x, leaves.y), min(leaves.z, hit.range))) {
        hit = Hit(range, turned(turn, -signs * step(range, enters)), centre.w);
      }
    }
    vec2 next = exits.x < exits.y ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
    gone = min(exits.x, exits.y);
    exits += next * side * slowness;
    cell += next * heading;
  }
  return hit;
}
`;

const BACKDROP_FRAGMENT = `${LIGHT}${BLOCKS}${CHEQUER}
uniform float stride;
uniform bool groundHides;
uniform mat4 groundFromWorld, ripples, moreRipples;
in vec3 sight;

// The slope of the bumps along x and y, and their height.
vec3 bumps(vec2 at) {
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 6; i++) {
    vec4 ripple = i < 4 ? ripples[i] : moreRipples[i & 3];
    float angle = dot(ripple.xy, at) + ripple.w;
    sum += ripple.z * vec3(ripple.xy * cos(angle), sin(angle));
  }
  return sum;
}

// How far a ray goes before it meets the ground, all in the ground's axes.
float toGround(vec3 from, vec3 way, float limit) {
  float far = max(from.z - highest, 0.0) / max(-way.z, 1e-4), above = 0.0, near = far;
  if (highest == 0.0) return far;
  for (int i = 0; i < 120 && far < limit; i++) {
    vec3 point = from + far * way;
    float gap = point.z - bumps(point.xy).z;
    if (gap < 0.0) return mix(near, far, above / (above - gap));
    near = far;
    above = gap;
    far += max(min(stride, 4.0 * highest) * (0.4 + 0.02 * float(i)), 0.4 * gap);
  }
  return 1e3 * limit;
}

void main() {
  vec3 ray = normalize(sight), colour = horizon(ray);
  gl_FragDepth = 1.0;
  if (onLand) {
    vec3 from = (groundFromWorld * vec4(eye, 1.0)).xyz, way = mat3(groundFromWorld) * ray;
    float haze = 16.0 * reach + 3.0 * from.z, range;
    Hit hit;
    if (period > 0.0) {
      hit = toBlocks(from, way, min(from.z / max(-way.z, 1e-4), 3.0 * haze));
      range = hit.range;
    } else {
      range = toGround(from, way, 2.2 * haze);
    }
    vec3 point = eye + range * ray;
    vec2 at = (from + range * way).xy;
    vec3 ground = chequer(at / square);
    float lit = sunlight(point);
    if (highest > 0.0) {
      // Slopes that face away from the sun are darker, and so are hollows.
      vec3 bump = bumps(at), toSun = mat3(groundFromWorld) * sun, normal = normalize(vec3(-bump.xy, 1.0));
      if (period > 0.0) {
        normal = hit.normal;
        bump.z = from.z + range * way.z;
        // The sides of two blocks may lie in one plane, so only tops have tones of their own.
        float tone = normal.z > 0.5 ? 0.85 + 0.3 * fract(0.618034 * hit.block) : 0.75 + 0.15 * dot(normal, toSun);
        if (hit.block >= 0.0) ground = tone * vec3(0.60, 0.54, 0.45);
        if (toBlocks(vec3(at, bump.z) + 1e-4 * range * normal, toSun, haze).block >= 0.0) lit = 0.0;
      }
      lit *= 0.85 * max(dot(normal, toSun), 0.0) / max(toSun.z, 0.3);
      ground *= 0.95 + 0.3 * bump.z / highest;
    }
    if (highest > 0.0 || groundHides && way.z < 0.0) {
      // A little further off, so that it loses to a face that lies in it.
      vec4 clip = clipFromWorld * vec4(mix(eye, point, groundHides ? 1.001 : 1.0), 1.0);
      gl_FragDepth = min(0.5 + 0.5 * clip.z / clip.w, 1.0);
    }
    ground *= mix(vec3(0.42, 0.46, 0.55), vec3(1.0), lit);
    colour = mix(colour, ground, exp(-pow(range / haze, 2.0)));
  }
  // A little noise hides the bands in a slow gradient.
  float noise = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.0058)))) - 0.5;
  pixel = display(colour, 1.0) + vec4(vec3(noise / 255.0), 0.0);
}`;

const DOT_VERTEX = `${COMMON}
uniform float pixelsPerRadian;
layout(location = 0) in vec4 ball; // the centre and the diameter
layout(location = 1) in vec4 paint;
out vec4 colour;

void main() {
  gl_Position = clipFromWorld * vec4(ball.xyz, 1.0);
  gl_PointSize = clamp(ball.w * pixelsPerRadian / gl_Position.w, 1.5, 0.012 * pixelsPerRadian);
  colour = paint;
}`;

const DOT_FRAGMENT = `${LIGHT}
in vec4 colour;

void main() {
  float edge = 1.0 - smoothstep(0.3, 0.5, length(gl_PointCoord - 0.5));
  pixel = vec4(colour.rgb, colour.a * edge);
}`;

/** Each program's vertex and fragment shader. */
export const SHADERS = {
  shadow: [SOLID_VERTEX, `${COMMON}void main() {}`],
  solid: [SOLID_VERTEX, SOLID_FRAGMENT],
  terrain: [SOLID_VERTEX, TERRAIN_FRAGMENT],
  backdrop: [BACKDROP_VERTEX, BACKDROP_FRAGMENT],
  dot: [DOT_VERTEX, DOT_FRAGMENT],
};
