import { readImage } from '../../gpu/readback.ts';
import { Resources } from '../../gpu/resources.ts';
import { type ExrWindow, textAttribute } from '../../image/exr/header.ts';
import { sameWindow } from '../../image/exr/window.ts';
import { Denoiser, type DenoiserOptions } from '../../pipeline/denoiser.ts';
import type { NoisyFrame } from './frame-reader.ts';
import type { DenoisedFrame } from './frame-writer.ts';
import { viewFromNormals } from './normals.ts';
import type { Passes } from './passes.ts';
import type { BandTexels } from './read-band.ts';

type Textures = Record<keyof BandTexels, GPUTexture>;

const FORMATS: Readonly<Record<keyof BandTexels, GPUTextureFormat>> = {
  radiance: 'rgba32float',
  albedo: 'rgba16float',
  normal: 'rgba16float',
  depth: 'r32float',
  motion: 'rg32float',
};
const IMAGES = Object.keys(FORMATS) as (keyof BandTexels)[];
/** When a file does not say. */
const DEFAULT_SPP = 4;
const MAX_SPP = 4096;

/** Feeds decoded frames to a `Denoiser`. Its canvas holds every frame's data window. The device's end frees it. */
export class FileDenoiser {
  readonly denoiser: Denoiser;
  readonly #device: GPUDevice;
  readonly #canvas: ExrWindow;
  readonly #textures: Textures;
  #last: { readonly window: ExrWindow; readonly camera: string | undefined } | undefined;

  static async create(canvas: ExrWindow, options: Omit<DenoiserOptions, 'size'>): Promise<FileDenoiser> {
    const size = { width: canvas.width, height: canvas.height };
    return new FileDenoiser(options.device, canvas, await Denoiser.create({ ...options, size, sampling: 'uniform' }));
  }

  private constructor(device: GPUDevice, canvas: ExrWindow, denoiser: Denoiser) {
    const resources = new Resources(device);
    this.denoiser = denoiser;
    this.#device = device;
    this.#canvas = canvas;
    const textures = IMAGES.map((name) => [name, resources.texture(name, canvas, FORMATS[name])]);
    this.#textures = Object.fromEntries(textures);
  }

  /** Submits all of the frame's work before it returns. `spp` is by default what the file says. */
  denoise({ bands, ...frame }: NoisyFrame, spp = samplesOf(frame)): Promise<DenoisedFrame> {
    const { passes } = frame;
    const { dataWindow: window } = passes.target.layer.part;
    // Blender names the camera, and so shows where a shot ends.
    const camera = textAttribute(frame.parts[0].part.attributes, 'Camera');
    const viewFromWorld = viewFromNormals(
      passes.normal,
      bands.map(({ normals }) => normals),
    );
    if (!sameWindow(window, this.#last?.window ?? this.#canvas)) this.#clear();
    for (const band of bands) this.#upload(band.window, band.texels);

    const { radiance, albedo, normal, depth, motion } = this.#textures;
    const encoder = this.#device.createCommandEncoder();
    this.denoiser.begin(encoder, {
      ...{ albedo, normal, spp, depth: passes.depth && depth, motion: passes.motion && motion },
      camera: { viewFromWorld },
      cut: camera !== this.#last?.camera,
    });
    const image = this.denoiser.denoise(encoder, { radiance });
    this.#device.queue.submit([encoder.finish()]);
    this.denoiser.commit();
    this.#last = { window, camera };
    return this.#read(image, { ...frame, bands: bands.map(({ window, rows }) => ({ window, rows })) });
  }

  async #read(texture: GPUTexture, frame: Omit<DenoisedFrame, 'image'>): Promise<DenoisedFrame> {
    return { ...frame, image: { window: this.#canvas, values: (await readImage(this.#device, texture)).data } };
  }

  /** Outside its data window a frame is unknown, which NaN says, rather than black. */
  #clear(): void {
    const values = 4 * this.#canvas.width * this.#canvas.height;
    this.#upload(this.#canvas, {
      radiance: new Float32Array(values).fill(Number.NaN),
      normal: new Uint16Array(values),
    });
  }

  #upload({ x, y, width, height }: ExrWindow, texels: Partial<BandTexels>): void {
    const origin = [x - this.#canvas.x, y - this.#canvas.y];
    for (const name of IMAGES) {
      const data = texels[name];
      if (!data) continue;
      const layout = { bytesPerRow: data.byteLength / height };
      this.#device.queue.writeTexture({ texture: this.#textures[name], origin }, data.buffer, layout, [width, height]);
    }
  }
}

/** Cycles writes each view layer's samples into the first header. */
function samplesOf({ passes, parts }: { readonly passes: Passes; readonly parts: NoisyFrame['parts'] }): number {
  const { attributes } = parts[0].part;
  const keys = [...attributes.keys()].filter((key) => /^cycles\.(.+\.)?samples$/.test(key));
  const own = keys.find((key) => passes.target.layer.name.startsWith(key.slice('cycles.'.length, -'samples'.length)));
  const samples = Number(textAttribute(attributes, own ?? keys[0]));
  return samples >= 1 ? Math.min(samples, MAX_SPP) : DEFAULT_SPP;
}
