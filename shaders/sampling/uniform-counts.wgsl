#include "../common/hash.wgsl"
#include "../frame/frame.wgsl"

struct UniformBudget {
  count: u32,
  // This many pixels get one more.
  remainder: u32,
}

@group(0) @binding(0) var<uniform> budget: UniformBudget;
@group(0) @binding(1) var counts: texture_storage_2d<r32uint, write>;

// What part `index` gets when `amount` is dealt evenly to `parts`, starting anywhere. No product passes 32 bits.
fn evenShare(amount: u32, parts: u32, index: u32, random: u32) -> u32 {
  let rest = amount % parts;
  let turn = (index + random % parts) % parts;
  return amount / parts + (turn + 1u) * rest / parts - turn * rest / parts;
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (!isInFrame(vec2i(id.xy))) {
    return;
  }
  let random = hashPair(frame.seed, frame.number);
  let rowExtra = evenShare(budget.remainder, frame.size.y, id.y, random);
  let extra = evenShare(rowExtra, frame.size.x, id.x, hashPair(random, id.y));
  textureStore(counts, id.xy, vec4u(budget.count + extra));
}
