import skyShader from '../../../shaders/tracer/lights/sky.wgsl';
import { SteadylightError } from '../../error.ts';
import { TextureUsage } from '../../gpu/flags.ts';
import type { Bindings } from '../../gpu/kernel.ts';
import type { Resources, Uniform } from '../../gpu/resources.ts';
import { type FloatImage, formatSize } from '../../image/image.ts';
import { luminance } from '../../image/luminance.ts';
import { checkRange } from '../../options.ts';
import type { Environment } from '../../scene/scene.ts';
import { panoramaTables } from './panorama-tables.ts';

interface Panorama {
  readonly image: FloatImage;
  readonly resources: Resources;
  readonly textures: Bindings;
  readonly scale: number;
  readonly levels: number;
  readonly meanLuminance: number;
  readonly groundIrradiance: number;
}

const MAX_RADIANCE = 1e20;
const NO_PANORAMA: FloatImage = { width: 1, height: 1, data: new Float32Array(4) };
/** Sampling a uniform sky only repeats what sampling the material does, so other lights come first. */
const UNIFORM_SKY_PRIORITY = 0.25;

/** The environment on the GPU. */
export class GpuSky {
  static readonly filtered = ['skyTexels'];
  readonly #resources: Resources;
  readonly #uniform: Uniform;
  readonly #sampler: GPUSampler;
  #panorama: Panorama | undefined;
  #isLit = false;

  constructor(resources: Resources, environment: Environment) {
    this.#resources = resources;
    this.#uniform = resources.uniform('sky', skyShader.structs.Sky);
    this.#sampler = resources.device.createSampler({
      magFilter: 'linear',
      minFilter: 'linear',
      addressModeU: 'repeat',
    });
    this.set(environment);
  }

  get bindings(): Bindings {
    return { sky: this.#uniform, skySampler: this.#sampler, ...this.#panorama?.textures };
  }

  get isLit(): boolean {
    return this.#isLit;
  }

  /** A panorama is uploaded only if it is another object than the last. */
  set({ radiance, rotation = 0, intensity = 1 }: Environment): void {
    checkRange("The environment's rotation", rotation, -Number.MAX_VALUE, Number.MAX_VALUE);
    checkRange("The environment's intensity", intensity, 0, MAX_RADIANCE);
    const isUniform = !('data' in radiance);
    if (isUniform) for (const c of [0, 1, 2]) checkRange("The environment's radiance", radiance[c], 0, MAX_RADIANCE);
    const { scale, levels, meanLuminance, groundIrradiance } = this.#use(isUniform ? NO_PANORAMA : radiance);
    const mean = isUniform ? UNIFORM_SKY_PRIORITY * luminance(...radiance) : meanLuminance;
    this.#isLit = intensity * mean > 0;
    this.#uniform.write({
      scale: (isUniform ? radiance : [scale, scale, scale]).map((value) => value * intensity),
      importance: Math.PI * intensity * mean,
      rotation: [Math.cos(rotation), Math.sin(rotation)],
      levels: isUniform ? 0 : levels,
      groundIrradiance: intensity * (isUniform ? Math.PI * luminance(...radiance) : groundIrradiance),
    });
  }

  #use(image: FloatImage): Panorama {
    if (this.#panorama?.image === image) return this.#panorama;
    const panorama = uploadPanorama(this.#resources, image);
    this.#panorama?.resources.dispose();
    this.#panorama = panorama;
    return panorama;
  }
}

function uploadPanorama(parent: Resources, image: FloatImage): Panorama {
  const { width, height, data } = image;
  if (!(data.length > 0 && data.length === 4 * width * height)) {
    const message = `The ${formatSize(image)} panorama has ${data.length} values. Give four for each pixel.`;
    throw new SteadylightError('bad-image', message);
  }
  const resources = parent.child();
  const { queue } = resources.device;
  const usage = TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_DST;
  const skyTexels = resources.texture('panorama', image, 'rgba16float', { usage });
  const { texels, quadtrees, ...summary } = panoramaTables(image);
  queue.writeTexture({ texture: skyTexels }, texels, { bytesPerRow: 8 * width }, [width, height]);

  const levels = quadtrees[0].length;
  const side = 2 ** (levels - 1);
  const layout = { usage, size: [side, side, quadtrees.length], mipLevelCount: levels };
  const skyCells = resources.texture('panorama cells', { width: side, height: side }, 'rgba32float', layout);
  for (const [layer, quadtree] of quadtrees.entries()) {
    for (const [mipLevel, quarters] of quadtree.entries()) {
      const size = side >> mipLevel;
      const target = { texture: skyCells, mipLevel, origin: [0, 0, layer] };
      queue.writeTexture(target, quarters, { bytesPerRow: 16 * size }, [size, size]);
    }
  }
  return { image, resources, textures: { skyTexels, skyCells }, levels, ...summary };
}
