// Each decoder is a chunk of its own, fetched when a file first needs it. The WebAssembly is inlined in the chunk, so
// the same import works in Node and under any bundler, with no asset to host.
import { BufferUtils } from '@gltf-transform/core';
import { messageOf, SteadylightError } from '../../error.ts';

export const loadMeshoptDecoder = once('meshopt', async (): Promise<unknown> => {
  const { MeshoptDecoder } = await import('meshoptimizer/decoder');
  await MeshoptDecoder.ready;
  return MeshoptDecoder;
});

/** Google's Draco decoder, as three.js ships it. */
export const loadDracoDecoder = once('Draco', async (): Promise<unknown> => {
  const [script, wasm] = await Promise.all([
    import('three/examples/jsm/libs/draco/gltf/draco_wasm_wrapper.js?raw'),
    import('three/examples/jsm/libs/draco/gltf/draco_decoder.wasm?url&inline'),
  ]);
  return startEmscripten(script.default, 'DracoDecoderModule', wasm.default);
});

export interface BasisModule {
  initializeBasis(): void;
  readonly KTX2File: new (
    bytes: Uint8Array,
  ) => {
    isValid(): boolean;
    getWidth(): number;
    getHeight(): number;
    startTranscoding(): boolean;
    transcodeImage(
      out: Uint8Array,
      level: number,
      layer: number,
      face: number,
      format: number,
      alphaForOpaqueFormats: number,
      channel0: number,
      channel1: number,
    ): boolean;
    close(): void;
    delete(): void;
  };
}

/** Binomial's Basis Universal transcoder, as three.js ships it. */
export const loadBasisTranscoder = once('KTX2', async (): Promise<BasisModule> => {
  const [script, wasm] = await Promise.all([
    import('three/examples/jsm/libs/basis/basis_transcoder.js?raw'),
    import('three/examples/jsm/libs/basis/basis_transcoder.wasm?url&inline'),
  ]);
  const basis = await startEmscripten<BasisModule>(script.default, 'BASIS', wasm.default);
  basis.initializeBasis();
  return basis;
});

/** These builds are classic scripts, which cannot be imported. Hiding `process` keeps them from calling `require`. */
function startEmscripten<Module>(script: string, factoryName: string, wasmDataUri: string): Promise<Module> {
  const factory = new Function('process', 'module', 'define', `${script}\nreturn ${factoryName};`)();
  return factory({ wasmBinary: BufferUtils.createBufferFromDataURI(wasmDataUri) });
}

function once<T>(name: string, load: () => Promise<T>): () => Promise<T> {
  let loaded: Promise<T> | undefined;
  return () => {
    loaded ??= load().catch((cause) => {
      const remedy = "Check that all the library's files are in place, and that the page's security policy allows it.";
      throw new SteadylightError('unsupported', `The ${name} decoder did not start (${messageOf(cause)}). ${remedy}`);
    });
    return loaded;
  };
}
