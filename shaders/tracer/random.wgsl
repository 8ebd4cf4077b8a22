#include "../common/hash.wgsl"
#include "materials/directions.wgsl"

// Owen-scrambled Sobol points in pairs of dimensions, each pair shuffled on its own (Burley 2020).
struct Sequence {
  seed: u32,
  reversedIndex: u32,
}

const BELOW_ONE = 0x1.fffffep-1f;

// A frame takes the next aligned block of the pixel's sequence that holds `count` samples. Each block size has a
// sequence of its own, so a pixel whose count changes never draws a point twice.
fn startSequence(pixel: vec2u, frameNumber: u32, sample: u32, count: u32, seed: u32) -> Sequence {
  let blockBits = firstLeadingBit(2u * count - 1u);
  let family = hashPair(seed, (frameNumber & 0xffff0000u) | blockBits);
  let index = ((frameNumber & 0xffffu) << blockBits) + sample;
  return Sequence(hashPair(family, pixel.x | (pixel.y << 16u)), reverseBits(index));
}

// A hash in which each bit depends on lower bits alone (Laine and Karras 2011, with Vegdahl's constants), reversed.
fn owenScramble(reversed: u32, seed: u32) -> u32 {
  var x = reversed;
  x ^= x * 0x3d20adeau;
  x += seed;
  x *= (seed >> 16u) | 1u;
  x ^= x * 0x05526c56u;
  x ^= x * 0x53a22864u;
  return reverseBits(x);
}

// Sobol's second dimension, bits reversed. Its generator matrix is Pascal's triangle modulo 2.
fn pascalProduct(index: u32) -> u32 {
  var x = index;
  x ^= (x >> 1u) & 0x55555555u;
  x ^= (x >> 2u) & 0x33333333u;
  x ^= (x >> 4u) & 0x0f0f0f0fu;
  x ^= (x >> 8u) & 0x00ff00ffu;
  return x ^ (x >> 16u);
}

fn random2(sequence: Sequence, dimension: u32) -> vec2f {
  let shuffleSeed = hash(sequence.seed + dimension * 0x9e3779b9u);
  let seed = hash(shuffleSeed);
  let index = owenScramble(sequence.reversedIndex, shuffleSeed);
  return vec2f(unitFloat(owenScramble(index, seed)), unitFloat(owenScramble(pascalProduct(index), hash(seed))));
}

fn random1(sequence: Sequence, dimension: u32) -> f32 {
  return random2(sequence, dimension).x;
}

// Stretches the interval that `u` fell in back to [0, 1), so that a choice and what follows it are stratified together.
fn stretch(u: f32, start: f32, width: f32) -> f32 {
  return clamp((u - start) / width, 0.0, BELOW_ONE);
}

// After an unlikely choice, too few of the first number's bits are left.
fn replenish(u: vec2f, probability: f32) -> vec2f {
  let fresh = unitFloat(hashPair(bitcast<u32>(u.x), bitcast<u32>(u.y)));
  return vec2f(select(u.x, fresh, probability < 1.0 / 256.0), u.y);
}

fn pointOnDisc(u: vec2f) -> vec2f {
  let angle = PI * (2.0 * u.y - 1.0);
  return sqrt(u.x) * vec2f(cos(angle), sin(angle));
}

// Its density is cos / pi.
fn cosineDirection(normal: vec3f, u: vec2f) -> vec3f {
  return directionAround(normal, sqrt(1.0 - u.x), u.y);
}

// Barycentrics: uniform, and with less distortion than the square-root map (Heitz 2019).
fn pointInTriangle(u: vec2f) -> vec2f {
  return u - 0.5 * min(u.x, u.y);
}
