import renderGuides from '../../shaders/tracer/guides/render-guides.wgsl';
import probeLights from '../../shaders/tracer/lights/probe-lights.wgsl';
import refitLights from '../../shaders/tracer/lights/refit-clusters.wgsl';
import tracePaths from '../../shaders/tracer/paths/trace-paths.wgsl';
import { SteadylightError } from '../error.ts';
import type { Resources } from '../gpu/resources.ts';
import { hasDeformers } from '../scene/posed-vertices.ts';
import type { Scene } from '../scene/scene.ts';
import { GpuGeometry } from './geometry/geometry.ts';
import { LazyKernel } from './lazy-kernel.ts';
import { lightKindsOf } from './lights/gpu-lights.ts';
import { GpuSky } from './lights/gpu-sky.ts';
import { ALL_MATERIAL_FEATURES, GpuMaterials, materialConstants } from './materials/materials.ts';
import { ALL_PASSAGE_FEATURES, passageConstants } from './passage.ts';
import { poolKind } from './path-pools.ts';

/** The values of the geometry's and the materials' overrides: what a kernel can draw. */
type Features = Readonly<Record<string, boolean>>;

export type KernelSet = Readonly<Record<'paths' | 'guides' | 'probeLights', LazyKernel>>;

export interface KernelChoices {
  /** Whether to compile spare kernels in the background, for edits that bring a new feature. True by default. */
  readonly editable: boolean;
  /** False gives slower kernels with all features, which a device compiles once for many scenes. True by default. */
  readonly specialised: boolean;
}

const filtered = [...GpuMaterials.filtered, ...GpuSky.filtered];

const ALL_FEATURES: Features = { ...ALL_PASSAGE_FEATURES, ...ALL_MATERIAL_FEATURES };

/** Kernels for one scene's features alone, and perhaps spare ones for all. */
export class TracerKernels {
  /** It has every feature, as it runs too seldom to be worth a compile for each scene. */
  readonly refitLights: LazyKernel;
  readonly #features: Features;
  readonly #first: KernelSet;
  readonly #spare: KernelSet | undefined;
  #isDisposed = false;

  constructor(resources: Resources, scene: Scene, { editable, specialised }: KernelChoices) {
    const { device } = resources;
    const hasInstances = GpuGeometry.needsInstances(scene);
    const deforms = !specialised || hasDeformers(scene);
    const setWith = (features: Features): KernelSet => {
      const constants = { hasInstances, ...features };
      const { threads } = poolKind(device);
      return {
        paths: new LazyKernel(device, tracePaths, { constants: { ...constants, THREADS: threads }, filtered }),
        guides: new LazyKernel(device, renderGuides, { constants: { ...constants, hasDeformers: deforms }, filtered }),
        probeLights: new LazyKernel(device, probeLights, { constants, filtered }),
      };
    };
    this.refitLights = new LazyKernel(device, refitLights, { filtered });
    this.#features = specialised ? featuresOf(scene) : ALL_FEATURES;
    this.#first = setWith(this.#features);
    this.#spare = editable ? setWith(ALL_FEATURES) : undefined;
    resources.own({
      destroy: () => {
        this.#isDisposed = true;
      },
    });
  }

  /** Compiles what the first frame runs, the slowest first: a driver may have only two threads for it. */
  async prepare(scene: Scene, isSkyLit: boolean): Promise<void> {
    const { paths, guides, probeLights } = this.#first;
    const { hasSuns, hasTree } = lightKindsOf(scene);
    const needsProbes = Number(isSkyLit) + Number(hasSuns) + Number(hasTree) > 1;
    await Promise.all([
      paths.prepare(),
      guides.prepare(),
      needsProbes && probeLights.prepare(),
      hasTree && this.refitLights.prepare(),
    ]);
  }

  /** Compiles what an edit may need, one at a time, so that other compiles need not wait. */
  async prepareForEdits(): Promise<void> {
    if (!this.#spare) return;
    for (const kernel of [this.refitLights, this.#first.probeLights, ...Object.values(this.#spare)]) {
      // A failure comes again, as a device error, if the kernel is ever needed.
      if (!this.#isDisposed) await kernel.prepare().catch(() => {});
    }
  }

  /** The fastest kernels that can draw the scene. */
  choose(scene: Scene): KernelSet {
    const needed = featuresOf(scene);
    const missing = Object.keys(needed).filter((name) => needed[name] && !this.#features[name]);
    if (missing.length === 0) return this.#first;
    if (this.#spare) return this.#spare;
    const cause = `This edit needs shader features that the scene was loaded without (${missing.join(', ')})`;
    throw new SteadylightError('unsupported', `${cause}. Load it with the option editable: true.`);
  }
}

function featuresOf(scene: Scene): Features {
  return { ...passageConstants(scene), ...materialConstants(scene.materials) };
}
