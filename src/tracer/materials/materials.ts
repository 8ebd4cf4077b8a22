import type { Bindings } from '../../gpu/kernel.ts';
import { disposeOnFailure, type Resources } from '../../gpu/resources.ts';
import { checkInteger, checkRange, withDefaults } from '../../options.ts';
import type { Material } from '../../scene/material.ts';
import { AlbedoTable } from './albedo-table.ts';
import { type Atlas, createAtlas, type MaterialSource } from './atlas.ts';
import { materialConstants } from './features.ts';
import { MATERIAL_BYTES, writeMaterial } from './pack-material.ts';

export { ALL_MATERIAL_FEATURES, materialConstants } from './features.ts';

export interface MaterialOptions {
  /** The most that textures may take, mip levels included. Past it the largest are halved, with a warning. */
  readonly textureBudgetBytes: number;
}

const DEFAULT_MATERIAL_OPTIONS: MaterialOptions = { textureBudgetBytes: 2 ** 30 };

/** A scene's materials and textures, as the shaders in shaders/tracer/materials read them from group 2. */
export class GpuMaterials {
  /** For `KernelOptions.filtered`. */
  static readonly filtered: readonly string[] = ['atlasLinear', 'atlasSrgb', 'albedoTable'];
  readonly bindings: Bindings;
  readonly warnings: readonly string[];
  readonly #device: GPUDevice;
  readonly #buffer: GPUBuffer;
  readonly #count: number;
  readonly #atlas: Atlas;
  readonly #albedo: AlbedoTable;

  static async create(
    parent: Resources,
    scene: MaterialSource,
    options?: Partial<MaterialOptions>,
  ): Promise<GpuMaterials> {
    const { textureBudgetBytes } = withDefaults(DEFAULT_MATERIAL_OPTIONS, options);
    checkRange('textureBudgetBytes', textureBudgetBytes, 1024, 2 ** 36);
    const resources = parent.child();
    return disposeOnFailure(resources, async () => {
      const [albedo, atlas] = await Promise.all([
        AlbedoTable.create(resources),
        createAtlas(resources, scene, textureBudgetBytes),
      ]);
      return new GpuMaterials(resources, scene.materials, atlas, albedo);
    });
  }

  private constructor(resources: Resources, materials: readonly Material[], atlas: Atlas, albedo: AlbedoTable) {
    this.#device = resources.device;
    this.#buffer = resources.buffer('table of materials', Math.max(materials.length, 1) * MATERIAL_BYTES);
    this.#count = materials.length;
    this.#atlas = atlas;
    this.#albedo = albedo;
    this.warnings = atlas.warnings;
    this.bindings = {
      ...atlas.bindings,
      materials: this.#buffer,
      materialSampler: this.#device.createSampler({ minFilter: 'linear', magFilter: 'linear' }),
      albedoTable: albedo.texture,
    };
    this.#write([[0, materials]]);
  }

  /**
   * Replaces materials by index, from the next submission on: all, or none if one is refused. They may use any texture
   * that the scene's materials use. A feature shows only in kernels whose constants include it.
   */
  update(materials: ReadonlyMap<number, Material>): void {
    for (const index of materials.keys()) checkInteger('The material index', index, 0, this.#count - 1);
    this.#write([...materials].map(([index, material]) => [index, [material]]));
  }

  #write(runs: readonly (readonly [first: number, materials: readonly Material[]])[]): void {
    const packed = runs.map(([, materials]) => {
      const view = new DataView(new ArrayBuffer(materials.length * MATERIAL_BYTES));
      for (const [i, material] of materials.entries()) writeMaterial(view, i * MATERIAL_BYTES, material, this.#atlas);
      return view.buffer;
    });
    this.#albedo.buildFor(materialConstants(runs.flatMap(([, materials]) => materials)));
    const { queue } = this.#device;
    for (const [i, [first]] of runs.entries()) queue.writeBuffer(this.#buffer, first * MATERIAL_BYTES, packed[i]);
  }
}
