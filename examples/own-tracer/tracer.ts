import { type Mat4, mat4 } from 'wgpu-matrix';
import guidesCode from './guides.wgsl?raw';
import pathsCode from './paths.wgsl?raw';
import sceneCode from './scene.wgsl?raw';
import showCode from './show.wgsl?raw';

interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Guides extends Record<'albedo' | 'normal' | 'depth' | 'motion', GPUTexture> {
  readonly camera: Record<'viewFromWorld' | 'clipFromView', Mat4>;
}

const Y_FOV_RADIANS = 0.7;

/** A small path tracer that knows nothing of Steadylight. */
export class Tracer {
  readonly #device: GPUDevice;
  readonly #size: Size;
  readonly #frame: GPUBuffer;
  readonly #images: Record<'albedo' | 'normal' | 'depth' | 'motion' | 'radiance', GPUTexture>;
  readonly #pipelines: Record<'guides' | 'paths' | 'show', GPUComputePipeline>;
  #seed = 0;

  constructor(device: GPUDevice, { width, height }: Size) {
    const usage = GPUTextureUsage.STORAGE_BINDING | GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_SRC;
    const image = (format: GPUTextureFormat): GPUTexture =>
      device.createTexture({ size: [width, height], format, usage });
    const compile = (code: string): GPUComputePipeline =>
      device.createComputePipeline({ layout: 'auto', compute: { module: device.createShaderModule({ code }) } });
    this.#device = device;
    this.#size = { width, height };
    this.#frame = device.createBuffer({ size: 160, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    this.#images = {
      albedo: image('rgba16float'),
      normal: image('rgba16float'),
      depth: image('r32float'),
      motion: image('rg32float'),
      radiance: image('rgba16float'),
    };
    this.#pipelines = {
      guides: compile(sceneCode + guidesCode),
      paths: compile(sceneCode + pathsCode),
      show: compile(showCode),
    };
  }

  /** Normals are in world space, depth is the distance along the ray, and motion is since `previousSeconds`. */
  renderGuides(encoder: GPUCommandEncoder, seconds: number, previousSeconds: number): Guides {
    const clipFromView = mat4.perspective(Y_FOV_RADIANS, this.#size.width / this.#size.height, 0.1, 100);
    const viewFromWorld = viewAt(seconds);
    const frame = new Float32Array([
      ...mat4.inverse(viewFromWorld),
      ...mat4.multiply(clipFromView, viewAt(previousSeconds)),
      ...[1 / clipFromView[0], 1 / clipFromView[5], hopAt(seconds), hopAt(previousSeconds)],
    ]);
    this.#device.queue.writeBuffer(this.#frame, 0, frame);
    this.#device.queue.writeBuffer(this.#frame, frame.byteLength, Uint32Array.of(this.#seed++));
    const { albedo, normal, depth, motion } = this.#images;
    this.#run(encoder, this.#pipelines.guides, [this.#frame, albedo, normal, depth, motion]);
    return { albedo, normal, depth, motion, camera: { viewFromWorld, clipFromView } };
  }

  /** Traces as many paths in each pixel as `counts` says, and gives their mean. */
  trace(encoder: GPUCommandEncoder, counts: GPUTexture): GPUTexture {
    this.#run(encoder, this.#pipelines.paths, [this.#frame, counts, this.#images.radiance]);
    return this.#images.radiance;
  }

  show(encoder: GPUCommandEncoder, denoised: GPUTexture, screen: GPUTexture): void {
    this.#run(encoder, this.#pipelines.show, [this.#images.radiance, denoised, screen]);
  }

  #run(encoder: GPUCommandEncoder, pipeline: GPUComputePipeline, resources: (GPUBuffer | GPUTexture)[]): void {
    const entries = resources.map((each, binding) => ({
      binding,
      resource: 'createView' in each ? each.createView() : { buffer: each },
    }));
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.dispatchWorkgroups(Math.ceil(this.#size.width / 8), Math.ceil(this.#size.height / 8));
    pass.end();
  }
}

function viewAt(seconds: number): Mat4 {
  const turn = 0.6 + 0.25 * seconds;
  return mat4.lookAt([6.5 * Math.sin(turn), 3, 6.5 * Math.cos(turn)], [0, 0.5, 0], [0, 1, 0]);
}

function hopAt(seconds: number): number {
  return 0.8 * Math.abs(Math.sin(1.5 * seconds));
}
