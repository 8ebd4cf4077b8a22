import { dirname, resolve } from 'node:path';
import type { Plugin } from 'vite';

const WORKER_URL = /new URL\('(\.[^']+)\.ts', import\.meta\.url\)/g;
const HIDDEN_BASE = '__importMetaUrl__';

/**
 * For a library build: keeps each `new URL('file', import.meta.url)` as it is written, for Node or the application's
 * bundler to follow. Vite would inline the models as text, and bundle workers into assets that no bundler can follow.
 */
export function plainUrls(): Plugin {
  return {
    name: 'steadylight-plain-urls',
    enforce: 'pre',
    transform(code, path) {
      if (!path.endsWith('.ts') || !code.includes('import.meta.url')) return null;
      const withWorkers = code.replace(WORKER_URL, (_, worker: string) => {
        this.emitFile({ type: 'chunk', id: resolve(dirname(path), `${worker}.ts`) });
        return `new URL('${worker}.js', import.meta.url)`;
      });
      return withWorkers.replaceAll('import.meta.url', HIDDEN_BASE);
    },
    renderChunk: (code) => code.replaceAll(HIDDEN_BASE, 'import.meta.url'),
  };
}
