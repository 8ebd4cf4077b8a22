import { spreadOf } from '../../metrics/spread.ts';
import { writeGeneratedScene } from './generated-scene.ts';
import { loadLitScene, stageScene, triangleCount } from './lit-scene.ts';
import { type SceneChoice, sceneName } from './options.ts';
import type { Bench, Trial } from './trial.ts';

export interface LoadingJob {
  readonly kind: 'loading';
  /** A number asks for a generated file with about that many triangles. */
  readonly scene: SceneChoice | number;
}

type Load = Record<'triangles' | 'readMs' | 'buildMs' | 'peakHostBytes', number>;

const REHEARSAL_TRIANGLES = 1000;

export async function loadingTrials({ device }: Bench, job: LoadingJob): Promise<Trial[]> {
  const choice = typeof job.scene === 'number' ? await writeGeneratedScene(job.scene) : job.scene;
  // A small file of the same kind compiles the same shaders, and leaves the peak of memory to the load that is timed.
  const rehearsed = typeof job.scene === 'number' ? await writeGeneratedScene(REHEARSAL_TRIANGLES) : choice;
  const load = async (chosen: SceneChoice): Promise<Load> => {
    const start = performance.now();
    const lit = await loadLitScene(chosen);
    const read = performance.now();
    const renderer = await stageScene(device, lit);
    await device.queue.onSubmittedWorkDone();
    const built = performance.now();
    renderer.dispose();
    const peakHostBytes = 1024 * process.resourceUsage().maxRSS;
    return { triangles: triangleCount(lit.scene), readMs: read - start, buildMs: built - read, peakHostBytes };
  };
  const scene = sceneName(choice);
  const run: Trial['run'] = async (clock) => {
    const loads = await clock.repeatSlow(() => load(clock.isRehearsal ? rehearsed : choice));
    const [{ triangles, peakHostBytes }] = loads;
    const readMs = spreadOf(loads.map((each) => each.readMs));
    const buildMs = spreadOf(loads.map((each) => each.buildMs));
    const totalMs = spreadOf(loads.map((each) => each.readMs + each.buildMs));
    return { loading: [{ scene, triangles, readMs, buildMs, totalMs, peakHostBytes }] };
  };
  return [{ name: `loading ${scene}`, run }];
}
