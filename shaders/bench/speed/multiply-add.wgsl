// Eight independent chains of four-wide multiply-adds. Every operand is loaded, so the compiler can fold none.
@group(0) @binding(0) var<storage, read_write> values: array<vec4<Real>>;

override THREADS: u32;
override ROUNDS: u32;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let scale = values[id.x];
  var a = scale + Real(1);
  var b = scale + Real(2);
  var c = scale + Real(3);
  var d = scale + Real(4);
  var e = scale + Real(5);
  var f = scale + Real(6);
  var g = scale + Real(7);
  var h = scale + Real(8);
  for (var round = 0u; round < ROUNDS; round += 2u) {
    a = fma(fma(a, scale, scale), scale, scale);
    b = fma(fma(b, scale, scale), scale, scale);
    c = fma(fma(c, scale, scale), scale, scale);
    d = fma(fma(d, scale, scale), scale, scale);
    e = fma(fma(e, scale, scale), scale, scale);
    f = fma(fma(f, scale, scale), scale, scale);
    g = fma(fma(g, scale, scale), scale, scale);
    h = fma(fma(h, scale, scale), scale, scale);
  }
  values[id.x] = a + b + c + d + e + f + g + h;
}
