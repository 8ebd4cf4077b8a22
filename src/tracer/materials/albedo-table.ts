import buildAlbedo from '../../../shaders/tracer/materials/build-albedo.wgsl';
import { compileKernel, type Kernel } from '../../gpu/kernel.ts';
import { submit } from '../../gpu/recorder.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import type { MaterialConstants, MaterialFeature } from './features.ts';

const SIZE = { width: 64, height: 32 };
const TILE = 8;

interface LayerRun {
  readonly first: number;
  readonly count: number;
  /** Absent for the run that every material reads. */
  readonly feature?: MaterialFeature;
}

/** As albedo-layout.wgsl lays them out. */
const RUNS: readonly LayerRun[] = [
  { first: 0, count: 1 },
  { first: 1, count: 1, feature: 'HAS_SHEEN' },
  { first: 2, count: 2 * 28, feature: 'HAS_VOLUMES' },
  { first: 58, count: 13 * 9, feature: 'HAS_ANISOTROPY' },
];

/** The lobes' total reflectance, for energy compensation. Integrated from their own WGSL, it cannot drift. */
export class AlbedoTable {
  readonly texture: GPUTexture;
  readonly #device: GPUDevice;
  readonly #kernel: Kernel;
  readonly #layers: Uniform;
  readonly #unbuilt = new Set(RUNS);

  static async create(resources: Resources): Promise<AlbedoTable> {
    return new AlbedoTable(resources, await compileKernel(resources.device, buildAlbedo));
  }

  private constructor(resources: Resources, kernel: Kernel) {
    const size = [SIZE.width, SIZE.height, RUNS.reduce((sum, { count }) => sum + count, 0)];
    this.texture = resources.texture('albedo table', SIZE, 'rgba16float', { size });
    this.#device = resources.device;
    this.#kernel = kernel;
    this.#layers = resources.uniform('albedo layers', buildAlbedo.structs.AlbedoLayers);
  }

  /** Integrates the layers that these features read, unless it has already. */
  buildFor(features: MaterialConstants): void {
    for (const run of this.#unbuilt) {
      if (run.feature && !features[run.feature]) continue;
      this.#unbuilt.delete(run);
      this.#layers.write({ first: run.first });
      const bindings = { layers: this.#layers, albedoTable: this.texture };
      submit(this.#device, (recorder) =>
        recorder.dispatch(this.#kernel, bindings, SIZE.width / TILE, SIZE.height / TILE, run.count),
      );
    }
  }
}
