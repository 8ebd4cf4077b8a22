import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runPython } from './python.ts';

const ORACLE = new URL('exr_oracle.py', import.meta.url);

/**
 * Has OpenEXR write files into `folder`. `files` maps a name to its parts, as exr_oracle.py takes them, but each
 * channel is `[type, (x, y) => value, isPerceptuallyLinear]`.
 */
export async function writeWithOpenExr(folder, files) {
  const encode = ({ x, y, width, height }, [type, valueAt, linear]) => {
    const values = new Float64Array(width * height).map((_, i) => valueAt(x + (i % width), y + Math.floor(i / width)));
    return { type, linear, values: Buffer.from(values.buffer).toString('base64') };
  };
  const specs = Object.entries(files).map(([name, parts]) => [
    join(folder, name),
    parts.map((part) => ({ ...part, channels: mapValues(part.channels, (channel) => encode(part.window, channel)) })),
  ]);
  writeFileSync(join(folder, 'spec.json'), JSON.stringify(Object.fromEntries(specs)));
  await runPython(ORACLE, 'write', join(folder, 'spec.json'));
}

/** For each file, its parts as OpenEXR reads them: `{ attributes, channels: { name: { type, values } } }`. */
export async function readWithOpenExr(...paths) {
  const decode = ({ type, values }) => ({
    type,
    values: new Float64Array(new Uint8Array(Buffer.from(values, 'base64')).buffer),
  });
  const files = JSON.parse(await runPython(ORACLE, 'read', ...paths));
  return files.map((parts) => parts.map((part) => ({ ...part, channels: mapValues(part.channels, decode) })));
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
}
