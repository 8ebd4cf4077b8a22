import { SteadylightError } from '../../error.ts';
import type { ByteImage } from '../../image/image.ts';
import type { TaskOptions } from '../scene.ts';

/** A glTF file, and the two things that reading it needs from the platform. */
export interface GltfSource {
  /** The file's name, for messages. */
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** Reads a buffer or an image by its URI, as the file writes it. */
  readSideFile(uri: string): Promise<Uint8Array<ArrayBuffer>>;
  /**
   * Decodes PNG, JPEG, WebP or AVIF to the stored values: no colour profile, Exif or premultiplying. `texels` is what
   * the limits have counted for it, and a decoder that can be held to that should be.
   */
  decodeImage(bytes: Uint8Array<ArrayBuffer>, texels: number): Promise<ByteImage>;
}

export interface LoadOptions extends TaskOptions {
  /** The name or index of one of the file's scenes. By default, the one that the file chooses. */
  readonly scene?: number | string;
}

export const LOAD_DEFAULTS: LoadOptions = { scene: undefined, signal: undefined, onProgress: undefined };

const BASE64_URI = /^data:[^,]*;base64,/;

export const EXPORT_AGAIN = 'Export the file again.';

export function badScene(problem: string, remedy = EXPORT_AGAIN, cause?: unknown): SteadylightError {
  return new SteadylightError('bad-scene', `${problem}. ${remedy}`, { cause });
}

/** How messages refer to a part of the file: by its name, or else its index. */
export function label(kind: string, index: number, name?: string): string {
  return name ? `${kind} "${name}"` : `${kind} ${index}`;
}

/** Drops stray spaces and line breaks, as glTF recommends, and turns a percent-encoded data URI into base64. */
export function normalUri(uri: string): string {
  if (BASE64_URI.test(uri)) return uri;
  const trimmed = uri.replace(/^[^!-\uffff]+|(?<=[!-\uffff])[^!-\uffff]+$|[\t\n\r]/g, '');
  if (!trimmed.startsWith('data:') || BASE64_URI.test(trimmed)) return trimmed;
  const comma = trimmed.indexOf(',');
  const byteOf = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return `${trimmed.slice(0, comma)};base64,${btoa(trimmed.slice(comma + 1).replace(/%([\da-f]{2})/gi, byteOf))}`;
}

/** The path that a relative URI stands for. Exporters also write bare percent signs and Windows separators. */
export function relativePath(uri: string): string {
  if (/^([a-z][a-z\d+.-]*:|[/\\])/i.test(uri)) throw new Error('only paths relative to the glTF file are read');
  const decode = (escapes: string): string =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('%'), (hex) => Number.parseInt(hex, 16)));
  return uri.replace(/(%[\da-f]{2})+/gi, decode).replaceAll('\\', '/');
}
