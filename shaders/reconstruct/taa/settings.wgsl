// `TaaOptions` in src/reconstruct/taa/taa-options.ts, then what is known of this frame's input.
struct TaaSettings {
  gamma: f32,
  minWeight: f32,
  maxWeight: f32,
  fastWeight: f32,
  restWeight: f32,
  sharpness: f32,
  depthTolerance: f32,
  colorCorrection: u32,
  clips: u32,
  // Which channel of the `reactive` texture holds the factor.
  reactiveChannel: vec4f,
  hasCounts: u32,
  // The colour has the noise of path samples.
  isNoisy: u32,
  isStill: u32,
  // Still for so long that history holds nothing to correct.
  isSettled: u32,
  // The colour is final, and only has to become the history.
  replacesHistory: u32,
}

@group(0) @binding(90) var<uniform> settings: TaaSettings;
