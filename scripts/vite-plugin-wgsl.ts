import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { Plugin } from 'vite';
import type { StructInfo } from 'wgsl_reflect';
import type { StructLayout } from '../src/gpu/struct.ts';

// The package's entry for Node is not a valid ES module, and its ES build has no types of its own.
const ES_BUILD = 'wgsl_reflect/wgsl_reflect.module.js';
const { WgslReflect }: typeof import('wgsl_reflect') = await import(ES_BUILD);

const INCLUDE = /^#include "(.+)"$/gm;
const STRUCT = /^struct \w+ \{[^}]*\}/gm;

/**
 * Turns a `.wgsl` file into a plain ES module that exports a `Shader`. `#include "file"` becomes an import, so shared
 * code ships once, and struct layouts are reflected here, so no WGSL parser ships at all.
 */
export function wgsl(): Plugin {
  return {
    name: 'steadylight-wgsl',
    transform(text, path) {
      if (!path.endsWith('.wgsl')) return null;
      const includes = [...text.matchAll(INCLUDE)].map((match) => JSON.stringify(match[1].replace(/^(?!\.)/, './')));
      const chunks = [...includes.map((_, i) => `...include${i}.chunks`), JSON.stringify(stripped(text))];
      const code = [
        ...includes.map((file, i) => `import include${i} from ${file};`),
        `export default { name: ${JSON.stringify(path.replace(/^.*\/shaders\/|\.wgsl$/g, ''))},`,
        `chunks: [...new Set([${chunks}])], structs: ${JSON.stringify(reflectStructs(path))} };`,
      ];
      return { code: code.join('\n'), map: null };
    },
  };
}

function stripped(text: string): string {
  return text
    .replace(INCLUDE, '')
    .replace(/\/\/.*$/gm, '')
    .replace(/^ +| +$/gm, '');
}

/** The file and all that it includes, each once, dependencies first. */
function linkedFiles(path: string, files = new Map<string, string>()): Map<string, string> {
  if (files.has(path)) return files;
  const text = readFileSync(path, 'utf8');
  for (const match of text.matchAll(INCLUDE)) linkedFiles(resolve(dirname(path), match[1]), files);
  return files.set(path, stripped(text));
}

function reflectStructs(path: string): Record<string, StructLayout> {
  const files = linkedFiles(path);
  const declarations = [...files.values()].join('\n').match(STRUCT) ?? [];
  const { structs } = new WgslReflect(declarations.join('\n'));
  const own = structs.filter((struct) => files.get(path)?.includes(`struct ${struct.name} {`));
  return Object.fromEntries(own.map((struct) => [struct.name, layoutOf(struct)]));
}

function layoutOf(struct: StructInfo): StructLayout {
  const members = struct.members.map(({ name, offset, type }) => {
    if (type.isStruct) return [name, { offset, type: layoutOf(type as StructInfo) }];
    const spelling = type.getTypeName();
    const scalar = /u32|vec\du/.test(spelling) ? 'u32' : /i32|vec\di/.test(spelling) ? 'i32' : 'f32';
    return [name, { offset, type: scalar }];
  });
  return { size: struct.size, members: Object.fromEntries(members) };
}
