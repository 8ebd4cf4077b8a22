// The softmax budget, in integers so that its total is exact. Logits are centred, bounded and sorted into bins; each
// bin's pixels get a share, in 1/256 samples above the floor; a running sum of shares rounds them to whole counts.
const BINS = 511u;
const LOGIT_BOUND = 4.0;
const SHARE_BITS = 8u;

struct Budget {
  floorCount: u32,
  maxShare: u32,
  // The sum of all shares: modulo 2^32, and roughly.
  totalShares: u32,
  roughTotalShares: f32,
}

struct Shares {
  // What the bins' shares leave of the total. The first pixels take it, each up to its bin's slack.
  remainder: u32,
  // (share, slack)
  ofBin: array<vec2u, BINS>,
}

@group(0) @binding(0) var<uniform> budget: Budget;
