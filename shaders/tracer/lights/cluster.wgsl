// A light, or the lights below a node of the four-wide light tree, summed up as a blob. Siblings are consecutive, and
// the root's children come first. Unlike a box, power-weighted moments are not inflated by dim or black members.
struct LightCluster {
  center: vec3f,
  // The mean squared distance from the centre.
  variance: f32,
  // The mean direction of emission: of unit length for one flat face, zero for light in all directions.
  axis: vec3f,
  // Luminance times area.
  power: f32,
  // No light leaves at a smaller cosine to the axis.
  cosCutoff: f32,
  // The object of a triangle, or one of the kinds below.
  owner: u32,
  // The triangle, the punctual light or the first child.
  index: u32,
  parent: u32,
}

const EMPTY_CLUSTER = 0xffffffffu;
const INNER_CLUSTER = 0xfffffffeu;
const PUNCTUAL_CLUSTER = 0xfffffffdu;
const NO_CUTOFF = -2.0;
