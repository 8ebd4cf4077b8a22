import { messageOf, SteadylightError } from '../error.ts';
import { type BindingDeclaration, declaredBindings } from './bindings.ts';
import type { Uniform } from './resources.ts';
import type { Shader } from './shader.ts';

/** Bind groups are cached by the identity of these, so keep views and buffer ranges rather than remake them. */
export type Bindable = GPUBuffer | GPUBufferBinding | Uniform | GPUTexture | GPUTextureView | GPUSampler;
/** Resources by their WGSL names. Names that the shader does not declare are ignored. */
export type Bindings = Readonly<Record<string, Bindable>>;

export interface KernelOptions {
  /** Values of the shader's `override` declarations. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  /** Names of the float textures that are read through a filtering sampler. */
  readonly filtered?: readonly string[];
}

interface BindGroupCache {
  next?: WeakMap<Bindable, BindGroupCache>;
  bindGroup?: GPUBindGroup;
}

interface Group {
  readonly layout: GPUBindGroupLayout;
  readonly declarations: readonly BindingDeclaration[];
  readonly cache: BindGroupCache;
}

/** A compiled compute shader whose resources are bound by name. It owns no GPU memory. */
export interface Kernel {
  readonly pipeline: GPUComputePipeline;
  /** By group number. The same resources give the same objects. */
  bindGroups(bindings: Bindings): GPUBindGroup[];
}

const compiled = new WeakMap<GPUDevice, Map<string, Promise<Kernel>>>();

/** Compiles a shader's only entry point without blocking, once for each device, text and options. */
export function compileKernel(device: GPUDevice, shader: Shader, options: KernelOptions = {}): Promise<Kernel> {
  const kernels = compiled.get(device) ?? new Map<string, Promise<Kernel>>();
  compiled.set(device, kernels);
  const code = shader.chunks.join('\n');
  const key = JSON.stringify(options) + code;
  const kernel = kernels.get(key) ?? compile(device, shader.name, code, options);
  kernels.set(key, kernel);
  return kernel;
}

/** Compiles a record of shaders side by side. */
export async function compileKernels<K extends string>(
  device: GPUDevice,
  shaders: Readonly<Record<K, Shader>>,
  options?: KernelOptions,
): Promise<Record<K, Kernel>> {
  const pending = Object.entries<Shader>(shaders).map(async ([name, shader]) => [
    name,
    await compileKernel(device, shader, options),
  ]);
  return Object.fromEntries(await Promise.all(pending));
}

/** Compiles without a promise, for a kernel that is needed at once. Work that uses it waits for the compiler. */
export function compileKernelNow(device: GPUDevice, shader: Shader, options: KernelOptions = {}): Kernel {
  const { descriptor, kernelOf } = describe(device, shader.name, shader.chunks.join('\n'), options);
  return kernelOf(device.createComputePipeline(descriptor));
}

async function compile(device: GPUDevice, label: string, code: string, options: KernelOptions): Promise<Kernel> {
  const { descriptor, kernelOf } = describe(device, label, code, options);
  return device.createComputePipelineAsync(descriptor).then(kernelOf, async (error: unknown) => {
    const lines = code.split('\n');
    const { messages } = await descriptor.compute.module.getCompilationInfo();
    const causes = [...messages].map(({ message, lineNum }) => `${message}, at "${lines[lineNum - 1]}"`);
    throw new SteadylightError('gpu', `Shader ${label} did not compile: ${causes.join('; ') || messageOf(error)}`);
  });
}

function describe(
  device: GPUDevice,
  label: string,
  code: string,
  options: KernelOptions,
): { descriptor: GPUComputePipelineDescriptor; kernelOf: (pipeline: GPUComputePipeline) => Kernel } {
  const declared = declaredBindings(code, options.filtered ?? []);
  const groups = Array.from({ length: Math.max(-1, ...declared.map(({ group }) => group)) + 1 }, (_, index): Group => {
    const declarations = declared.filter(({ group }) => group === index);
    const layout = device.createBindGroupLayout({ label, entries: declarations.map(({ entry }) => entry) });
    return { layout, declarations, cache: {} };
  });
  const module = device.createShaderModule({ label, code });
  const constants = Object.fromEntries(Object.entries(options.constants ?? {}).map(([name, value]) => [name, +value]));
  const layout = device.createPipelineLayout({ bindGroupLayouts: groups.map((group) => group.layout) });
  return {
    descriptor: { label, layout, compute: { module, constants } },
    kernelOf: (pipeline) => ({
      pipeline,
      bindGroups: (bindings) => groups.map((group) => bindGroup(device, label, group, bindings)),
    }),
  };
}

function bindGroup(device: GPUDevice, label: string, group: Group, bindings: Bindings): GPUBindGroup {
  let cache = group.cache;
  for (const { name } of group.declarations) {
    const resource = bindings[name];
    if (!resource) throw new Error(`Shader ${label} needs a binding named "${name}".`);
    cache.next ??= new WeakMap();
    let next = cache.next.get(resource);
    if (!next) {
      next = { next: undefined, bindGroup: undefined };
      cache.next.set(resource, next);
    }
    cache = next;
  }
  cache.bindGroup ??= device.createBindGroup({
    label,
    layout: group.layout,
    entries: group.declarations.map(({ name, entry }) => ({
      binding: entry.binding,
      resource: bindingResource(bindings[name], entry),
    })),
  });
  return cache.bindGroup;
}

function bindingResource(resource: Bindable, entry: GPUBindGroupLayoutEntry): GPUBindingResource {
  if ('mapAsync' in resource) return { buffer: resource };
  if ('write' in resource) return { buffer: resource.buffer };
  if (!('createView' in resource)) return resource;
  // A storage binding takes exactly one level.
  const mipLevelCount = entry.storageTexture && 1;
  return resource.createView({ dimension: (entry.texture ?? entry.storageTexture)?.viewDimension, mipLevelCount });
}
