// Four independent chains of products for each subgroup. `Left`, `Right` and `Result` come from the device's shape.
@group(0) @binding(0) var<storage, read_write> values: array<f16>;

override THREADS: u32;
override ROUNDS: u32;

const STRIDE = 16u;
const MATRIX = STRIDE * STRIDE;

@compute @workgroup_size(THREADS)
fn main() {
  let left = subgroupMatrixLoad<Left, row_major>(&values, 0u, STRIDE);
  let right = subgroupMatrixLoad<Right, col_major>(&values, MATRIX, STRIDE);
  var a = subgroupMatrixLoad<Result, row_major>(&values, 2u * MATRIX, STRIDE);
  var b = subgroupMatrixLoad<Result, row_major>(&values, 3u * MATRIX, STRIDE);
  var c = subgroupMatrixLoad<Result, row_major>(&values, 4u * MATRIX, STRIDE);
  var d = subgroupMatrixLoad<Result, row_major>(&values, 5u * MATRIX, STRIDE);
  for (var round = 0u; round < ROUNDS; round++) {
    a = subgroupMatrixMultiplyAccumulate(left, right, a);
    b = subgroupMatrixMultiplyAccumulate(left, right, b);
    c = subgroupMatrixMultiplyAccumulate(left, right, c);
    d = subgroupMatrixMultiplyAccumulate(left, right, d);
  }
  subgroupMatrixStore<row_major>(&values, 2u * MATRIX, a, STRIDE);
  subgroupMatrixStore<row_major>(&values, 3u * MATRIX, b, STRIDE);
  subgroupMatrixStore<row_major>(&values, 4u * MATRIX, c, STRIDE);
  subgroupMatrixStore<row_major>(&values, 5u * MATRIX, d, STRIDE);
}
