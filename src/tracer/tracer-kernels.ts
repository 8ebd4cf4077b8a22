import renderGuides from '../../shaders/tracer/guides/render-guides.wgsl';
import probeLights from '../../shaders/tracer/lights/probe-lights.wgsl';
import refitLights from '../../shaders/tracer/lights/refit-clusters.wgsl';
import tracePaths from '../../shaders/tracer/paths/trace-paths.wgsl';
import { SteadylightError } from '../error.ts';
import { compileKernel, compileKernelNow, type Kernel, type KernelOptions } from '../gpu/kernel.ts';
import type { Shader } from '../gpu/shader.ts';
import type { Scene } from '../scene/scene.ts';
import { GpuGeometry } from './geometry/geometry.ts';
import { GpuSky } from './lights/gpu-sky.ts';
import { ALL_MATERIAL_FEATURES, GpuMaterials, materialConstants } from './materials/materials.ts';
import { ALL_PASSAGE_FEATURES, passageConstants } from './passage.ts';
import { poolThreads } from './path-pools.ts';

/** The values of the geometry's and the materials' overrides: what a kernel can draw. */
type Features = Readonly<Record<string, boolean>>;

export type KernelSet = Readonly<Record<'paths' | 'guides' | 'probeLights', Kernel>>;

const filtered = [...GpuMaterials.filtered, ...GpuSky.filtered];

/** Kernels for one scene's features alone, and perhaps spare ones for all. */
export class TracerKernels {
  /** It has every feature, as it runs too seldom to be worth a compile for each scene. */
  readonly refitLights: Kernel;
  readonly #features: Features;
  readonly #specialised: KernelSet;
  readonly #spare: (() => KernelSet) | undefined;

  static async compile(
    device: GPUDevice,
    scene: Scene,
    { editable }: { readonly editable: boolean },
  ): Promise<TracerKernels> {
    const hasInstances = GpuGeometry.needsInstances(scene);
    const features = featuresOf(scene);
    const [specialised, refit] = await Promise.all([
      compileSet(device, { hasInstances, ...features }),
      compileKernel(device, refitLights, { filtered }),
    ]);
    const all = { hasInstances, ...ALL_PASSAGE_FEATURES, ...ALL_MATERIAL_FEATURES };
    const spare = editable ? compileInBackground(device, all) : undefined;
    return new TracerKernels(features, specialised, refit, spare);
  }

  private constructor(features: Features, specialised: KernelSet, refit: Kernel, spare?: () => KernelSet) {
    this.refitLights = refit;
    this.#features = features;
    this.#specialised = specialised;
    this.#spare = spare;
  }

  /** The fastest kernels that can draw the scene. */
  choose(scene: Scene): KernelSet {
    const needed = featuresOf(scene);
    const missing = Object.keys(needed).filter((name) => needed[name] && !this.#features[name]);
    if (missing.length === 0) return this.#specialised;
    if (this.#spare) return this.#spare();
    const cause = `This edit needs shader features that the scene was loaded without (${missing.join(', ')})`;
    throw new SteadylightError('unsupported', `${cause}. Load it with the option editable: true.`);
  }
}

/** The shader and options of each kernel of a set, the slowest to compile first. */
function recipes(device: GPUDevice, constants: Features): [Shader, KernelOptions][] {
  return [
    [tracePaths, { constants: { ...constants, THREADS: poolThreads(device) }, filtered }],
    [renderGuides, { constants, filtered }],
    [probeLights, { constants, filtered }],
  ];
}

function setOf([paths, guides, probe]: readonly Kernel[]): KernelSet {
  return { paths, guides, probeLights: probe };
}

async function compileSet(device: GPUDevice, features: Features): Promise<KernelSet> {
  return setOf(await Promise.all(recipes(device, features).map((recipe) => compileKernel(device, ...recipe))));
}

/** Starts a compile that nothing waits for. If the kernels are asked for before it ends, the next frame waits. */
function compileInBackground(device: GPUDevice, features: Features): () => KernelSet {
  let kernels: KernelSet | undefined;
  const keep = (compiled: KernelSet): void => {
    kernels ??= compiled;
  };
  // A failure comes again, as a device error, if the kernels are ever needed.
  compileSet(device, features).then(keep, () => {});
  return () => {
    kernels ??= setOf(recipes(device, features).map((recipe) => compileKernelNow(device, ...recipe)));
    return kernels;
  };
}

function featuresOf(scene: Scene): Features {
  return { ...passageConstants(scene), ...materialConstants(scene.materials) };
}
