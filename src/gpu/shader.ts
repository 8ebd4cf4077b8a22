import type { StructLayout } from './struct.ts';

/** What importing a `.wgsl` file gives. */
export interface Shader {
  readonly name: string;
  /** The text of each included file, once, then the file's own. */
  readonly chunks: readonly string[];
  /** Layouts of the structs that the file itself declares. */
  readonly structs: Readonly<Record<string, StructLayout>>;
}

/** Joins shaders and generated text into one shader, keeping each included file once. */
export function linkShader(name: string, ...parts: (Shader | string)[]): Shader {
  const chunks = parts.flatMap((part) => (typeof part === 'string' ? [part] : part.chunks));
  return { name, chunks: [...new Set(chunks)], structs: {} };
}
