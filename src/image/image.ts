export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Linear RGBA with premultiplied alpha, top row first. */
export interface FloatImage extends Size {
  readonly data: Float32Array;
}

/** 8-bit RGBA with straight alpha, top row first. Whether it is sRGB-encoded depends on its use. */
export interface ByteImage extends Size {
  readonly data: Uint8Array;
}

export function sameSize(a: Size, b: Size): boolean {
  return a.width === b.width && a.height === b.height;
}

export function formatSize({ width, height }: Size): string {
  return `${width}x${height}`;
}
