import copyShader from '../../../shaders/bench/speed/copy.wgsl';
import matrixProduct from '../../../shaders/bench/speed/matrix-product.wgsl';
import multiplyAdd from '../../../shaders/bench/speed/multiply-add.wgsl';
import { type MatrixShape, matrixShape } from '../../gpu/device.ts';
import type { Bindings } from '../../gpu/kernel.ts';
import type { Resources } from '../../gpu/resources.ts';
import { linkShader, type Shader } from '../../gpu/shader.ts';
import { realPrelude } from '../../inference/network.ts';

/** One dispatch that does a known amount of one thing. */
export interface Probe {
  readonly shader: Shader;
  readonly constants: Record<string, number>;
  readonly bindings: Bindings;
  readonly groups: readonly [x: number, y?: number];
  readonly amount: number;
}

const THREADS = 256;
const ROUNDS = 1024;
const COPY_ROW_GROUPS = 256;
const BYTES_PER_THREAD = 16;

export function arithmeticProbe(resources: Resources, tier: 'f32' | 'f16', groups: number): Probe {
  const shader = linkShader(multiplyAdd.name, realPrelude(tier), multiplyAdd);
  const flopPerRound = 8 * 4 * 2;
  const amount = groups * THREADS * ROUNDS * flopPerRound;
  return { shader, constants: { THREADS, ROUNDS }, bindings: operands(resources, groups), groups: [groups], amount };
}

export function copyProbe(resources: Resources, wantedBytes: number): Probe {
  const { maxBufferSize, maxStorageBufferBindingSize } = resources.device.limits;
  const rowBytes = COPY_ROW_GROUPS * THREADS * BYTES_PER_THREAD;
  const rows = Math.floor(Math.min(wantedBytes, maxBufferSize, maxStorageBufferBindingSize) / rowBytes);
  const bytes = rows * rowBytes;
  const bindings = { source: resources.buffer('source', bytes), copy: resources.buffer('copy', bytes) };
  return { shader: copyShader, constants: { THREADS }, bindings, groups: [COPY_ROW_GROUPS, rows], amount: 2 * bytes };
}

/** A workgroup is as large as the largest subgroup. A driver that splits it does more work than is counted. */
export function matrixProbe(resources: Resources, groups: number): Probe {
  const { device } = resources;
  const bindings = operands(resources, groups);
  const { M, N, K } = matrixShape(device) as MatrixShape;
  const types = `
    alias Left = subgroup_matrix_left<f16, ${K}, ${M}>;
    alias Right = subgroup_matrix_right<f16, ${N}, ${K}>;
    alias Result = subgroup_matrix_result<f16, ${N}, ${M}>;`;
  const enable = 'enable chromium_experimental_subgroup_matrix;';
  const shader = linkShader(matrixProduct.name, enable, realPrelude('matrix'), types, matrixProduct);
  const constants = { THREADS: device.adapterInfo.subgroupMaxSize as number, ROUNDS };
  const flopPerRound = 4 * M * N * K * 2;
  return { shader, constants, bindings, groups: [groups], amount: groups * ROUNDS * flopPerRound };
}

function operands(resources: Resources, groups: number): Bindings {
  return { values: resources.buffer('operands', BYTES_PER_THREAD * THREADS * groups) };
}
