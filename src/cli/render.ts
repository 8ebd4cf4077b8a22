import { type Command, Option } from 'commander';
import { DEFAULT_DISPLAY_OPTIONS, DISPLAY_VIEWS, type DisplayOptions, TONE_MAPS } from '../display/display-options.ts';
import { formatSize } from '../image/image.ts';
import { BACKEND_NAMES, type BackendName } from '../inference/library/backend.ts';
import type { RenderJob } from '../node/render-job.ts';
import { BACKGROUNDS, DEFAULT_SETTINGS, METHODS, type RenderSettings, SAMPLINGS, TIERS } from '../pipeline/settings.ts';
import { DEGREES } from '../scene/builtin/maths.ts';
import type { Vector3 } from '../scene/scene.ts';
import { describeWritten, printResult, say, showProgress, warn } from './messages.ts';
import { choice, integerFrom, numberFrom, orAuto, parseNumber, parsePoint, parseSize } from './parse.ts';

type SettingFlags = Omit<RenderSettings, 'model' | 'backend' | 'debug' | 'frameBudgetMs'>;

interface RenderFlags extends SettingFlags, Pick<DisplayOptions, 'exposure' | 'toneMap'> {
  readonly output: string;
  readonly frames: number;
  readonly start: number;
  readonly warmup: RenderJob['warmUp'];
  readonly overwrite: boolean;
  readonly model: string;
  readonly backend: BackendName;
  readonly scene?: string;
  readonly variant?: string;
  readonly env?: string;
  readonly envRotation: number;
  readonly envIntensity: number;
  readonly camera?: string;
  readonly lookFrom?: Vector3;
  readonly lookAt?: Vector3;
  readonly fov?: number;
  readonly orbit: number;
  readonly aperture: number;
  readonly focus?: number;
  readonly animation?: string;
  readonly fps: number;
  readonly debugView: DisplayOptions['view'];
  readonly json?: boolean;
}

const MAX_FRAMES = 1e9;
const parseEv = orAuto(numberFrom(-64, 64, 'auto or a number'));
const parseWarmUp = orAuto(integerFrom(0, MAX_FRAMES, 'auto or a whole number'));

export function addRenderCommand(program: Command): void {
  const defaults = { ...DEFAULT_SETTINGS, ...DEFAULT_DISPLAY_OPTIONS };
  const size = new Option('--size <WxH>', 'in pixels').argParser(parseSize);
  program
    .command('render')
    .description('render a scene to an image or a sequence')
    .argument('<scene>', 'a .glb or .gltf file, or the name of a built-in scene')
    .optionsGroup('Output:')
    .requiredOption('-o, --output <file>', '.png, .exr or .pfm; a run of # writes every frame, else only the last')
    .addOption(size.default(defaults.size, formatSize(defaults.size)))
    .option('--frames <n>', 'how many frames', integerFrom(1, MAX_FRAMES), 16)
    .option('--start <n>', 'the number of the first frame', integerFrom(0, MAX_FRAMES), 0)
    .option('--warmup <n>', 'frames before the first that only build up history, so parts join', parseWarmUp, 'auto')
    .option('--overwrite', 'render even the frames that an earlier run with these settings finished', false)
    .option('--exposure <ev>', 'for .png: auto, or stops', parseEv, 'auto')
    .addOption(choice('--tone-map <name>', 'for .png', TONE_MAPS, defaults.toneMap))
    .addOption(choice('--debug-view <name>', 'for .png: what to show', DISPLAY_VIEWS, defaults.view))
    .option('--json', 'print one JSON object with the samples traced, the adapter and timings')
    .optionsGroup('Method:')
    .addOption(choice('--method <name>', 'how samples become an image', METHODS, defaults.method))
    .option('--spp <n>', 'mean samples a pixel in each frame', parseNumber, defaults.spp)
    .option('--model <name>', "fast, small, large or a model's folder", 'fast')
    .addOption(choice('--sampling <name>', 'only neural adapts', SAMPLINGS, defaults.sampling))
    .addOption(choice('--backend <name>', 'what runs the networks', BACKEND_NAMES, 'wgsl'))
    .addOption(choice('--tier <name>', "the networks' arithmetic", TIERS, defaults.tier))
    .option('--bounces <n>', 'most scattering events on a path; 1 is direct light only', parseNumber, defaults.bounces)
    .option('--render-scale <s>', '0.5 to 1, upscaled over time', numberFrom(0.5, 1), defaults.renderScale)
    .option('--no-color-correction', 'for taa, svgf and upscaling: leave history unclipped')
    .option('--seed <n>', 'the same seed on the same device gives the same bytes', parseNumber, defaults.seed)
    .optionsGroup('Scene and light:')
    .option('--scene <name>', "one of the file's scenes, by name or index")
    .option('--variant <name>', 'a material variant, by name or index')
    .option('--animation <name>', 'a clip, by name or index')
    .option('--fps <n>', "the animation's frames a second", numberFrom(0.001, 1e6), 30)
    .option('--env <light>', "an .hdr or .exr panorama, R,G,B or none (default: the scene's own, or a studio)")
    .option('--env-rotation <deg>', 'turn the panorama about the vertical', parseNumber, 0)
    .option('--env-intensity <x>', "scale the environment's light", numberFrom(0, 1e6), 1)
    .addOption(choice('--background <name>', 'what lies behind the scene', BACKGROUNDS, defaults.background))
    .option('--ground', 'add a plane under the scene that catches its shadows')
    .optionsGroup('Camera:')
    .option('--camera <name>', "by name or index (default: the file's first, else one that frames the scene)")
    .option('--look-from <x,y,z>', "the camera's position", parsePoint)
    .option('--look-at <x,y,z>', 'the point looked at', parsePoint)
    .option('--fov <deg>', 'the vertical field of view', numberFrom(0.01, 179))
    .option('--orbit <deg>', 'turn about the point looked at, per frame', numberFrom(-360, 360), 0)
    .option('--aperture <radius>', 'of the lens, in scene units; 0 keeps all in focus', numberFrom(0, 1e9), 0)
    .option('--focus <distance>', 'in scene units (default: to the point looked at)', numberFrom(1e-9, 1e9))
    .action(async (source: string, flags: RenderFlags) => {
      const { runRenderJob } = await import('../node/render-job.ts');
      const summary = await runRenderJob(jobOf(source, flags));
      if (flags.json) printResult(summary);
      else if (summary.keptFrames < flags.frames)
        say(describeWritten(summary.files, summary.timings.totalMs, summary.adapter));
    });
}

function jobOf(source: string, flags: RenderFlags): RenderJob {
  const { output, start, frames, scene, variant, model, exposure, toneMap, camera, lookFrom, lookAt } = flags;
  const { size, method, sampling, tier, spp, bounces, background, ground, seed, renderScale, colorCorrection } = flags;
  return {
    ...{ source, output, start, frames, scene, variant, model, backend: flags.backend },
    warmUp: flags.warmup,
    overwrite: flags.overwrite,
    settings: { size, method, sampling, tier, spp, bounces, background, ground, seed, renderScale, colorCorrection },
    display: { view: flags.debugView, exposure, toneMap },
    environment: {
      name: flags.env,
      rotationRadians: flags.envRotation * DEGREES,
      intensity: flags.envIntensity,
    },
    path: {
      ...{ camera, lookFrom, lookAt, animation: flags.animation, fps: flags.fps },
      yFovRadians: flags.fov && flags.fov * DEGREES,
      orbitRadiansPerFrame: flags.orbit * DEGREES,
      apertureRadius: flags.aperture,
      focusDistance: flags.focus,
    },
    onProgress: showProgress,
    onNote: say,
    onWarning: warn,
  };
}
