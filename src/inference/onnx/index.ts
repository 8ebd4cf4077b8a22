import type { InferenceSession, Tensor } from 'onnxruntime-web';
import { messageOf } from '../../error.ts';
import type { Resources } from '../../gpu/resources.ts';
import { type Size, sameSize } from '../../image/image.ts';
import type { Shape } from '../../model/graph.ts';
import { oneAtATime } from '../../promises.ts';
import { type Backend, type BoundGraph, dimensionsOf, type RunGraph, refuseMissing } from '../library/backend.ts';
import { lendDevice } from './lend-device.ts';
import { INPUT_NAME, outputName, writeModel } from './write-model.ts';

/** Runs the networks with onnxruntime-web, which is loaded when a renderer first needs it. */
export const onnx: Backend = { name: 'onnx', tiers: ['f16', 'f32'], compile };

const refuse = refuseMissing('onnx', 'onnxruntime-web');
/** ONNX Runtime fails if a call into any session starts before the last one has returned. */
const inTurn = oneAtATime();

async function compile(resources: Resources, bound: BoundGraph): Promise<RunGraph> {
  const { graph, tier, capacity, input, outputs } = bound;
  // Of the builds that can share a device, only this one is the same in Node and in browsers.
  const ort = await import('onnxruntime-web/all').catch(refuse);
  lendDevice(ort.env, resources.device);
  // The CPU only issues commands, so workers would be started for nothing.
  ort.env.wasm.numThreads = 1;
  const model = writeModel(bound);
  const createSession = async (options: InferenceSession.SessionOptions): Promise<InferenceSession> => {
    const session = await inTurn(
      () =>
        ort.InferenceSession.create(model, {
          executionProviders: [{ name: 'webgpu', preferredLayout: 'NHWC' }],
          graphOptimizationLevel: 'all',
          preferredOutputLocation: 'gpu-buffer',
          extra: { session: { disable_cpu_ep_fallback: '1' } },
          ...options,
        }),
      // The first session fetches the runtime's WebAssembly.
    ).catch((error) => (messageOf(error).startsWith('no available backend') ? refuse(error) : Promise.reject(error)));
    resources.own({ destroy: () => void inTurn(() => session.release()) });
    return session;
  };
  // A captured graph is replayed with no allocation, but at one size only. Smaller frames take the general session.
  const freeDimensionOverrides = { height0: capacity.height, width0: capacity.width };
  const captured = await createSession({ enableGraphCapture: true, freeDimensionOverrides });
  let general: InferenceSession | undefined;

  const dataType = tier === 'f16' ? 'float16' : 'float32';
  const tensorOf = (buffer: GPUBuffer, shape: Shape, size: Size): Tensor =>
    ort.Tensor.fromGpuBuffer(buffer, { dataType, dims: dimensionsOf(shape, size) });
  return async (size) => {
    if (!sameSize(size, capacity)) general ??= await createSession({});
    const session = general && !sameSize(size, capacity) ? general : captured;
    const feeds = { [INPUT_NAME]: tensorOf(input, graph.input, size) };
    const fetches = Object.entries(graph.outputs).map(([name, node]) => [
      outputName(name),
      tensorOf(outputs[name], node, size),
    ]);
    await inTurn(() => session.run(feeds, Object.fromEntries(fetches) as Record<string, Tensor>));
  };
}
