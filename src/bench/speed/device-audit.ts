import { bytesPerTexel } from '../../gpu/texel.ts';

const ALLOCATORS = [
  'createBuffer',
  'createTexture',
  'createQuerySet',
  'createBindGroup',
  'createShaderModule',
  'createComputePipeline',
  'createComputePipelineAsync',
] as const;

/** A texture, or a range of a buffer. */
interface Region {
  readonly resource: GPUBuffer | GPUTexture;
  readonly offset: number;
  readonly size?: number;
}

/** Watches a device from outside, so that no stage is trusted to report on itself. A steady frame pays nothing. */
export class DeviceAudit {
  /** Objects made on the device so far. */
  allocations = 0;
  readonly #device: GPUDevice;
  readonly #textureOfView = new WeakMap<object, GPUTexture>();
  readonly #entriesOfGroup = new WeakMap<GPUBindGroup, readonly GPUBindGroupEntry[]>();

  constructor(device: GPUDevice) {
    this.#device = device;
    for (const name of ALLOCATORS) afterEach(device, name, () => this.allocations++);
    afterEach(device, 'createTexture', (texture) =>
      afterEach(texture, 'createView', (view) => this.#textureOfView.set(view, texture)),
    );
    afterEach(device, 'createBindGroup', (group, { entries }) => this.#entriesOfGroup.set(group, [...entries]));
  }

  /** The bytes that the compute passes of `work` bind, by their label, with each region counted once. */
  boundBytes(work: () => void): Record<string, number> {
    const regions = new Map<string, Region[]>();
    const note = (label: string, group?: GPUBindGroup | null): void => {
      const known = regions.getOrInsert(label, []);
      for (const { resource } of (group && this.#entriesOfGroup.get(group)) ?? []) {
        const region = this.#regionOf(resource);
        if (region && !known.some((other) => sameRegion(other, region))) known.push(region);
      }
    };
    const stop = afterEach(this.#device, 'createCommandEncoder', (encoder) =>
      afterEach(encoder, 'beginComputePass', (pass, descriptor) =>
        afterEach(pass, 'setBindGroup', (_, ...[, group]) => note(descriptor?.label ?? '', group)),
      ),
    );
    try {
      work();
    } finally {
      stop();
    }
    const total = (list: Region[]): number => list.reduce((bytes, region) => bytes + bytesOf(region), 0);
    return Object.fromEntries([...regions].map(([label, list]) => [label, total(list)]));
  }

  #regionOf(binding: GPUBindingResource): Region | undefined {
    if ('buffer' in binding) return { resource: binding.buffer, offset: binding.offset ?? 0, size: binding.size };
    const texture = this.#textureOfView.get(binding);
    return texture && { resource: texture, offset: 0 };
  }
}

function sameRegion(a: Region, b: Region): boolean {
  return a.resource === b.resource && a.offset === b.offset && a.size === b.size;
}

function bytesOf({ resource, offset, size }: Region): number {
  if ('mapAsync' in resource) return size ?? resource.size - offset;
  return resource.width * resource.height * resource.depthOrArrayLayers * bytesPerTexel(resource.format);
}

type Method = (...args: never[]) => unknown;

/** Shows `watch` the result and the arguments of each call of one object's method. Gives the way to stop. */
function afterEach<K extends string, T extends Record<K, Method>>(
  object: T,
  name: K,
  watch: (result: ReturnType<T[K]>, ...args: Parameters<T[K]>) => unknown,
): () => void {
  const original = object[name];
  const install = (value: Method): unknown =>
    Object.defineProperty(object, name, { value, configurable: true, writable: true });
  install((...args: Parameters<T[K]>) => {
    const result = original.apply(object, args) as ReturnType<T[K]>;
    watch(result, ...args);
    return result;
  });
  return () => install(original);
}
