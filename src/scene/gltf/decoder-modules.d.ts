declare module '*?url&inline' {
  const dataUri: string;
  export default dataUri;
}

declare module 'draco3dgltf/draco_decoder_gltf_nodejs.js' {
  export default function start(options: { wasmBinary: Uint8Array }): Promise<unknown>;
}
