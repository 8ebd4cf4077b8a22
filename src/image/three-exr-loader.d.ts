// The little that is used of it; @types/three would bring six more packages.
declare module 'three/addons/loaders/EXRLoader.js' {
  export class EXRLoader {
    setDataType(type: number): this;
    /** RGBA over the data window, bottom row first. */
    parse(file: ArrayBuffer): { data: Float32Array };
  }
}
