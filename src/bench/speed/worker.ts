// The entry point of a job's process. It prepares at once, and measures when it is told that the GPU is its own.
import { once } from 'node:events';
import { messageOf } from '../../error.ts';
import { createNodeDevice } from '../../node/device.ts';
import { GpuErrors } from '../../node/gpu-errors.ts';
import { type Alone, Clock } from './clock.ts';
import { DeviceAudit } from './device-audit.ts';
import { type Job, jobName } from './jobs.ts';
import { napping } from './napping.ts';
import type { SpeedOptions } from './options.ts';
import type { Findings } from './report.ts';
import type { Bench, Trial } from './trial.ts';

export interface Assignment {
  readonly job: Job;
  readonly options: SpeedOptions;
}

/** After `ready` and `timing` it waits for an answer. */
export type WorkerMessage = Findings | 'ready' | 'timing' | 'timed' | 'done';

const send = (message: WorkerMessage): unknown => process.send?.(message);

async function ask(device: GPUDevice, message: WorkerMessage): Promise<void> {
  await device.queue.onSubmittedWorkDone();
  send(message);
  await once(process, 'message');
}

/** Each kind is loaded on its own, so that a process holds no library that it does not time. */
async function trialsOf(bench: Bench, job: Job): Promise<Trial[]> {
  switch (job.kind) {
    case 'limits':
      return (await import('./limit-trials.ts')).limitTrials(bench);
    case 'frames':
      return (await import('./frame-trials.ts')).frameTrials(bench, job);
    case 'networks':
      return (await import('./network-trials.ts')).networkTrials(bench, job);
    case 'tracers':
      return (await import('./tracer-trials.ts')).tracerTrials(bench, job);
    case 'loading':
      return (await import('./loading-trials.ts')).loadingTrials(bench, job);
    case 'startup':
      return (await import('./startup-trials.ts')).startupTrials(bench);
  }
}

async function serve({ job, options }: Assignment): Promise<void> {
  const device = await createNodeDevice({ minimal: job.kind === 'frames' && job.section === 'minimal' });
  const errors = new GpuErrors(device);
  // Work that the GPU rejected takes no time, so it must never become a result.
  const attempt = <T>(what: string, work: () => Promise<T>): Promise<T | undefined> =>
    errors.during(work).catch((error: unknown) => {
      if (process.env.STEADYLIGHT_DEBUG) console.error(error);
      send({ omissions: [{ what, reason: messageOf(error) }] });
      return undefined;
    });

  const logged = async <T>(verb: string, what: string, work: () => Promise<T>): Promise<T> => {
    const start = performance.now();
    const result = await work();
    if (options.verbose) console.error(`${verb} in ${((performance.now() - start) / 1000).toFixed(1)} s: ${what}`);
    return result;
  };
  const run = (verb: string, trial: Trial, clock: Clock): Promise<Findings | undefined> =>
    logged(`  ${verb}`, trial.name, () => attempt(trial.name, () => trial.run(clock)));

  const name = jobName(job);
  const bench = { device, audit: new DeviceAudit(device), options };
  const trials = await napping(logged('Loaded', name, () => attempt(name, () => trialsOf(bench, job))));
  const rehearsed: Trial[] = [];
  const rehearsals = logged('Compiled', name, async () => {
    for (const trial of trials ?? []) if (await run('rehearsed', trial, new Clock(device))) rehearsed.push(trial);
    await device.queue.onSubmittedWorkDone();
  });
  await napping(rehearsals);
  const prepareMs = performance.now();
  await ask(device, 'ready');

  const start = performance.now();
  const alone: Alone = async (work) => {
    await ask(device, 'timing');
    return work().finally(() => send('timed'));
  };
  const clock = new Clock(device, options, alone);
  await logged('Measured', name, async () => {
    for (const trial of rehearsed) send((await run('measured', trial, clock)) ?? {});
    await device.queue.onSubmittedWorkDone();
  });
  send({ jobs: [{ name, prepareMs, measureMs: performance.now() - start }] });
  send('done');
}

process.on('disconnect', () => process.exit()).on('SIGINT', () => process.exit());
const [assignment] = await once(process, 'message');
await serve(assignment);
