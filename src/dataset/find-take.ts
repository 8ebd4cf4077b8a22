import { SteadylightError } from '../error.ts';
import type { Dice } from '../scene/builtin/dice.ts';
import { type PoseOptions, poseScene } from '../scene/pose.ts';
import type { Environment, Scene } from '../scene/scene.ts';
import type { Tracer } from '../tracer/tracer.ts';
import { randomCameraMove } from './camera-move.ts';
import type { ClipRenderer, ClipScript } from './clip-renderer.ts';

export interface Location {
  readonly tracer: Tracer;
  readonly renderer: ClipRenderer;
  readonly environments: readonly Environment[];
  readonly side: number;
}

const MAX_ATTEMPTS = 500;
const MIN_LIT_SHARE = 0.05;
/** One exposure serves all the clips of a move. */
const MAX_EXPOSURE_STOPS = 2.5;
/** Views with less detail than this are kept only now and then: a bare wall teaches little. */
const PLAIN_DETAIL = 0.01;
const PLAIN_CHANCE = 0.08;

export interface Take {
  readonly script: ClipScript;
  readonly exposure: number;
}

/** Tries random views, times and skies until a move of so many clips is worth rendering, and leaves its sky set. */
export async function findTake(location: Location, clips: number, outside: boolean, dice: Dice): Promise<Take> {
  const { tracer, renderer, environments, side } = location;
  const { scene } = tracer;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const { animation, time } = randomMoment(scene, dice);
    const move = randomCameraMove(scene, poseScene(scene, { animation, time }), side, dice);
    if (!move) continue;
    const frameSeconds = dice.chance(move.isStill ? 0.5 : 0.2) ? 0 : 1 / dice.logBetween(30, 240);
    const script: ClipScript = {
      seed: dice.integer(0, 2 ** 31),
      outside,
      at: (frame) => ({
        camera: move.at(frame),
        pose: poseScene(scene, { animation, time: time + frame * frameSeconds }),
      }),
    };
    const environment = dice.pick(environments);
    tracer.setEnvironment(scene.environment ?? { ...environment, rotation: dice.between(0, 2 * Math.PI) });
    const probes = await Promise.all(Array.from({ length: clips }, (_, clip) => renderer.probe(script, clip)));
    const stops = probes.map(({ exposure }) => Math.log2(exposure));
    const [least, most] = [Math.min(...stops), Math.max(...stops)];
    const isLit = probes.every(({ litShare }) => litShare >= MIN_LIT_SHARE) && most - least <= MAX_EXPOSURE_STOPS;
    if (isLit && (probes.every(({ detail }) => detail >= PLAIN_DETAIL) || dice.chance(PLAIN_CHANCE)))
      return { script, exposure: 2 ** ((least + most) / 2) };
  }
  const remedy = 'Give it a camera, lights or an environment.';
  const message = `Nothing lit was seen in ${MAX_ATTEMPTS} views of ${scene.name}. ${remedy}`;
  throw new SteadylightError('bad-scene', message);
}

function randomMoment({ animations }: Scene, dice: Dice): PoseOptions & { time: number } {
  if (animations.length === 0) return { time: 0 };
  const animation = dice.integer(0, animations.length - 1);
  return { animation, time: dice.between(0, 0.8 * animations[animation].duration) };
}
