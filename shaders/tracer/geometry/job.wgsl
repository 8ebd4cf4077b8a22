// A run of items for one dispatch of 64 threads a workgroup, folded into rows to stay within the limit on each side.
struct Job {
  first: u32,
  count: u32,
}

@group(0) @binding(0) var<uniform> job: Job;

fn jobThread(id: vec3u, workgroups: vec3u) -> u32 {
  return id.x + id.y * workgroups.x * 64u;
}
