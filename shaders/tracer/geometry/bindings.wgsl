#include "../surface.wgsl"
#include "mesh.wgsl"
#include "tree.wgsl"

// What GpuGeometry's `constants` and `bindings` fill.
override hasInstances: bool = true;
override hasAlphaTest: bool = true;

@group(1) @binding(1) var<storage, read> treeLeaves: array<TreeLeaf>;
@group(1) @binding(2) var<storage, read> placements: array<Placement>;
@group(1) @binding(3) var<storage, read> meshData: array<vec4u>;
