import { SteadylightError } from '../error.ts';
import { formatSize, type Size } from '../image/image.ts';
import { BufferUsage, TextureUsage } from './flags.ts';
import { checkedAllocation, type MemoryCheck } from './memory-check.ts';
import { type StructLayout, type StructValues, writeStruct } from './struct.ts';
import { bytesPerTexel } from './texel.ts';

/** A uniform buffer of one struct. Writes reach the GPU before the next submission, so it holds one value a frame. */
export interface Uniform {
  readonly buffer: GPUBuffer;
  write(values: StructValues): void;
}

const STORAGE_BUFFER = BufferUsage.STORAGE | BufferUsage.COPY_SRC | BufferUsage.COPY_DST;
const STORAGE_IMAGE =
  TextureUsage.TEXTURE_BINDING | TextureUsage.STORAGE_BINDING | TextureUsage.COPY_SRC | TextureUsage.COPY_DST;

const alignedSize = (bytes: number): number => Math.max(16, Math.ceil(bytes / 16) * 16);

/** Owns buffers, textures and nested scopes, and frees them together. All GPU memory is allocated through one. */
export class Resources {
  readonly device: GPUDevice;
  readonly #parent: Resources | undefined;
  readonly #bytesOf = new Map<{ destroy(): void }, number>();
  readonly #children = new Set<Resources>();
  #scratch: GPUBuffer | undefined;
  /** Of all allocations since `setUp` began, until it ends. */
  #checks: MemoryCheck[] | undefined;
  #isDisposed = false;

  constructor(device: GPUDevice, parent?: Resources) {
    this.device = device;
    this.#parent = parent;
    this.#isDisposed = parent ? parent.#isDisposed : false;
    if (parent) parent.#children.add(this);
  }

  /** A scope that can be disposed earlier than this one, and at the latest with it. */
  child(): Resources {
    return new Resources(this.device, this);
  }

  /** Live bytes, nested scopes included. */
  get bytes(): number {
    const sizes = [...this.#bytesOf.values(), ...[...this.#children].map((child) => child.bytes)];
    return sizes.reduce((sum, size) => sum + size, 0);
  }

  #checkLive(): void {
    if (this.#isDisposed) throw new SteadylightError('bad-option', 'This object has been disposed. Create another.');
  }

  /** Runs `create`, and rejects if anything that this scope or a nested one allocated meanwhile did not fit. */
  async setUp<T>(create: () => Promise<T>): Promise<T> {
    const checks: MemoryCheck[] = [];
    this.#checks = checks;
    const created = (async () => create())();
    await Promise.allSettled([created]);
    this.#checks = undefined;
    // It comes before an error of `create`, which is usually its consequence.
    const failure = (await Promise.all(checks)).find((error) => error);
    if (failure) throw failure;
    return created;
  }

  #openChecks(): MemoryCheck[][] {
    const outer = this.#parent ? this.#parent.#openChecks() : [];
    return this.#checks ? [...outer, this.#checks] : outer;
  }

  /** Outside a set-up nothing could throw, so a failure is left for the device's owner to hear of. */
  #allocate<T>(what: string, allocate: () => T): T {
    const lists = this.#openChecks();
    if (lists.length === 0) return allocate();
    return checkedAllocation(this.device, what, allocate, (check) => {
      for (const list of lists) list.push(check);
    });
  }

  own<T extends { destroy(): void }>(resource: T, bytes = 0): T {
    // Set-ups that run side by side go on after one has failed; this stops them, and they leak nothing.
    if (this.#isDisposed) resource.destroy();
    this.#checkLive();
    this.#bytesOf.set(resource, bytes);
    return resource;
  }

  buffer(label: string, bytes: number, usage: number = STORAGE_BUFFER): GPUBuffer {
    const size = alignedSize(bytes);
    const { maxBufferSize, maxStorageBufferBindingSize } = this.device.limits;
    const limit = usage & BufferUsage.STORAGE ? Math.min(maxBufferSize, maxStorageBufferBindingSize) : maxBufferSize;
    const amount = `${Math.ceil(size / 2 ** 20)} MiB`;
    if (size > limit) {
      const needs = `${label} needs ${amount}`;
      const allows = `this GPU allows ${Math.floor(limit / 2 ** 20)} MiB a buffer`;
      throw new SteadylightError('limit', `The ${needs}, and ${allows}. Use a smaller image, model or scene.`);
    }
    const buffer = this.#allocate(`${label} (${amount})`, () => this.device.createBuffer({ label, size, usage }));
    return this.own(buffer, size);
  }

  /**
   * Storage that holds nothing from one stage to the next, so that all stages of this scope can share one buffer. Its
   * contents start arbitrary. A larger request replaces the buffer, so make every request before the first frame.
   */
  scratch(label: string, bytes: number): GPUBufferBinding {
    const size = alignedSize(bytes);
    const old = this.#scratch;
    if (!old || old.size < size) this.#scratch = this.buffer(label, size);
    if (old && old !== this.#scratch && this.#bytesOf.delete(old)) old.destroy();
    const current = (): GPUBuffer => this.#scratch as GPUBuffer;
    return {
      get buffer() {
        return current();
      },
      size,
    };
  }

  /** A storage buffer that starts with `data`, whose length is a multiple of four bytes. */
  upload(label: string, data: ArrayBufferView, minBytes = 0): GPUBuffer {
    const buffer = this.buffer(label, Math.max(data.byteLength, minBytes));
    this.device.queue.writeBuffer(buffer, 0, data.buffer as ArrayBuffer, data.byteOffset, data.byteLength);
    return buffer;
  }

  uniform(label: string, layout: StructLayout): Uniform {
    const buffer = this.buffer(label, layout.size, BufferUsage.UNIFORM | BufferUsage.COPY_DST);
    const [held, wanted] = [0, 1].map(() => new Uint32Array(buffer.size / 4));
    const view = new DataView(wanted.buffer);
    const write = (values: StructValues): void => {
      // Every frame begins with a write, so this refuses use after disposal before anything is recorded.
      this.#checkLive();
      wanted.fill(0);
      writeStruct(view, 0, layout, values);
      // Most uniforms are the same in every frame, and a write costs the driver a copy and a barrier.
      if (wanted.every((word, i) => word === held[i])) return;
      held.set(wanted);
      this.device.queue.writeBuffer(buffer, 0, held);
    };
    return { buffer, write };
  }

  /** A 2D image that kernels can read and write. `overrides` makes any other kind of texture. */
  texture(label: string, size: Size, format: GPUTextureFormat, overrides?: Partial<GPUTextureDescriptor>): GPUTexture {
    const limit = this.device.limits.maxTextureDimension2D;
    if (Math.max(size.width, size.height) > limit) {
      const remedy = 'Use a smaller size.';
      const message = `The ${label} is ${formatSize(size)}, and this GPU allows ${limit} pixels a side. ${remedy}`;
      throw new SteadylightError('limit', message);
    }
    const descriptor = { label, size: [size.width, size.height], format, usage: STORAGE_IMAGE, ...overrides };
    const texture = this.#allocate(`${label} (${formatSize(size)})`, () => this.device.createTexture(descriptor));
    const texels =
      texture.width * texture.height * texture.depthOrArrayLayers * (texture.mipLevelCount > 1 ? 4 / 3 : 1);
    return this.own(texture, Math.ceil(texels * bytesPerTexel(format)));
  }

  dispose(): void {
    this.#isDisposed = true;
    for (const child of this.#children) child.dispose();
    for (const resource of this.#bytesOf.keys()) resource.destroy();
    this.#bytesOf.clear();
    if (this.#parent) this.#parent.#children.delete(this);
  }
}

/** Sets a scope up, and frees it if that fails, so that a refused set-up leaks nothing. */
export async function disposeOnFailure<T>(resources: Resources, create: () => Promise<T>): Promise<T> {
  try {
    return await resources.setUp(create);
  } catch (error) {
    resources.dispose();
    throw error;
  }
}
