// For workgroups of SCAN_THREADS invocations, all of which must make the call.
const SCAN_THREADS = 256u;

struct Scan {
  // The sum over the threads before this one.
  before: vec2u,
  total: vec2u,
}

var<workgroup> scanValues: array<vec2u, SCAN_THREADS>;
var<workgroup> scanRows: array<vec2u, 16>;

// Two wrapping prefix sums at once, as 16 rows of 16.
fn scanWorkgroup(thread: u32, value: vec2u) -> Scan {
  workgroupBarrier();
  scanValues[thread] = value;
  workgroupBarrier();
  var scan = Scan();
  for (var i = thread & ~15u; i < thread; i++) {
    scan.before += scanValues[i];
  }
  if ((thread & 15u) == 15u) {
    scanRows[thread >> 4u] = scan.before + value;
  }
  workgroupBarrier();
  for (var row = 0u; row < 16u; row++) {
    scan.before += select(vec2u(0u), scanRows[row], row < (thread >> 4u));
    scan.total += scanRows[row];
  }
  return scan;
}

// The pixel of a thread within a 16x16 tile, in Morton order, so that consecutive threads are close in both directions.
fn mortonPixel(thread: u32) -> vec2u {
  var bits = vec2u(thread, thread >> 1u) & vec2u(0x55u);
  bits = (bits | (bits >> vec2u(1u))) & vec2u(0x33u);
  return (bits | (bits >> vec2u(2u))) & vec2u(0x0fu);
}
