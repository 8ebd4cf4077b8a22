import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { formatSize } from '../../image/image.ts';
import { spreadOf } from '../../metrics/spread.ts';
import { packagePath } from '../../node/package-path.ts';
import type { RenderSummary } from '../../node/render-job.ts';
import { DEFAULT_SCENE } from '../../scene/builtin/index.ts';
import type { StartupRow } from './report.ts';
import { temporaryFolder } from './temporary-folder.ts';
import type { Bench, Trial } from './trial.ts';

type Times = Record<'loadMs' | 'firstImageMs' | 'commandMs', number>;

/** NVIDIA's and Mesa's switches. Drivers on other systems have none. */
const NO_SHADER_CACHE = { __GL_SHADER_DISK_CACHE: '0', MESA_SHADER_CACHE_DISABLE: 'true' };

/** The built-in scene's first denoised image, in new processes. The rehearsal fills the driver's shader cache. */
export function startupTrials({ options }: Bench): Trial[] {
  const args = [
    ...[packagePath('dist/cli.js'), 'render', DEFAULT_SCENE, '--frames', '1', '--json'],
    ...['--size', formatSize(options.size), '--model', options.models[0], '-o', join(temporaryFolder(), 'first.png')],
  ];
  // The usual folder does not warm up reliably while the other jobs compile into it.
  const cache = temporaryFolder();
  const ownShaderCache = { __GL_SHADER_DISK_CACHE_PATH: cache, MESA_SHADER_CACHE_DIR: cache };
  const stop = new AbortController();
  process.on('exit', () => stop.abort());
  const render = async (variables: object): Promise<Times> => {
    const env = { ...process.env, ...variables, STEADYLIGHT_SUPERVISION: undefined };
    const start = performance.now();
    const { stdout } = await promisify(execFile)(process.execPath, args, { env, signal: stop.signal });
    return { ...(JSON.parse(stdout) as RenderSummary).timings, commandMs: performance.now() - start };
  };
  const trial = (shaderCache: StartupRow['shaderCache']): Trial => ({
    name: `start-up with the shader cache ${shaderCache}`,
    async run(clock) {
      if (clock.isRehearsal && shaderCache === 'off') return {};
      const runs = await clock.repeatSlow(() => render(shaderCache === 'off' ? NO_SHADER_CACHE : ownShaderCache));
      const [loadMs, firstImageMs, commandMs] = (['loadMs', 'firstImageMs', 'commandMs'] as const).map((key) =>
        spreadOf(runs.map((run) => run[key])),
      );
      return { startup: [{ scene: DEFAULT_SCENE, shaderCache, loadMs, firstImageMs, commandMs }] };
    },
  });
  return process.platform === 'linux' ? [trial('warm'), trial('off')] : [trial('warm')];
}
