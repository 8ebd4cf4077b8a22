/** Evenly spaced sRGB bytes of the "inferno" colour map (Smith and van der Walt, CC0), whose lightness rises evenly. */
export const RAMP_STOPS: readonly (readonly [r: number, g: number, b: number])[] = [
  [0, 0, 4],
  [33, 12, 74],
  [87, 16, 110],
  [138, 34, 106],
  [188, 55, 84],
  [228, 90, 49],
  [249, 142, 9],
  [249, 203, 53],
  [252, 255, 164],
];
