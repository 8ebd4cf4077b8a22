import type { NamedTensorInfoMap, TensorInfo } from '@tensorflow/tfjs-core';
import type { Resources } from '../../gpu/resources.ts';
import { sameSize } from '../../image/image.ts';
import type { GraphNode } from '../../model/graph.ts';
import { type Backend, type BoundGraph, dimensionsOf, type RunGraph, refuseMissing } from '../library/backend.ts';
import { type Kernels, stepsOf } from './steps.ts';

/** Runs the networks with the WebGPU back end of TensorFlow.js, which is loaded when a renderer first needs it. */
export const tfjs: Backend = { name: 'tfjs', tiers: ['f32'], compile };

/** Calls the kernels on a back end of its own, so the application's back end and tensors are left alone. */
async function compile(resources: Resources, { graph, capacity, input, outputs }: BoundGraph): Promise<RunGraph> {
  const [{ getKernel }, { WebGPUBackend }] = await Promise.all([
    import('@tensorflow/tfjs-core'),
    import('@tensorflow/tfjs-backend-webgpu'),
  ]).catch(refuseMissing('tfjs', '@tensorflow/tfjs-core @tensorflow/tfjs-backend-webgpu'));
  const backend = new WebGPUBackend(resources.device, resources.device.adapterInfo);
  resources.own({ destroy: () => backend.dispose() });
  const borrow = (shape: number[], buffer: GPUBuffer): TensorInfo => {
    const tensor = backend.makeTensorInfo(shape, 'float32');
    Object.assign(backend.tensorMap.get(tensor.dataId), { resource: buffer, external: true });
    return tensor;
  };
  const kernels: Kernels = {
    run: (name, inputs, attrs) =>
      getKernel(name, 'webgpu').kernelFunc({ inputs: inputs as NamedTensorInfoMap, attrs, backend }) as TensorInfo,
    release: ({ dataId }) => backend.disposeData(dataId),
    constant: (shape, values) => borrow(shape, resources.upload('weight tensor', values)),
  };
  const steps = stepsOf(graph, kernels);
  const lastReader = new Map(steps.flatMap((step) => step.inputs.map((node) => [node, step])));
  for (const node of Object.values(graph.outputs)) lastReader.delete(node);
  let lastSize = capacity;

  return async (size) => {
    // The pool keeps buffers by their exact size, and would grow with each size that dynamic resolution tries.
    if (!sameSize(size, lastSize)) backend.bufferManager.dispose();
    lastSize = size;
    const images = new Map([[graph.input, borrow(dimensionsOf(graph.input, size), input)]]);
    const imageOf = (node: GraphNode): TensorInfo => images.get(node) as TensorInfo;
    try {
      for (const step of steps) {
        images.set(step.node, step.run(step.inputs.map(imageOf)));
        for (const node of new Set(step.inputs)) {
          if (lastReader.get(node) !== step) continue;
          kernels.release(imageOf(node));
          images.delete(node);
        }
      }
      backend.endComputePassEncoder();
      backend.ensureCommandEncoderReady();
      backend.submitQueue();
      const encoder = resources.device.createCommandEncoder();
      for (const [name, node] of Object.entries(graph.outputs)) {
        const result = backend.tensorMap.get(imageOf(node).dataId).resource as GPUBuffer;
        encoder.copyBufferToBuffer(result, 0, outputs[name], 0, result.size);
      }
      resources.device.queue.submit([encoder.finish()]);
    } finally {
      for (const image of images.values()) kernels.release(image);
    }
  };
}
