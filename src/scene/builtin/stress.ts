import type { Scene, Vector3 } from '../scene.ts';
import { cornellRoom } from './cornell.ts';
import { aimed, directionAt, moved, scaled, TURN, turned } from './maths.ts';
import { Mesh } from './mesh.ts';
import { SceneBuilder } from './scene-builder.ts';
import { box, cylinder, plane, quad, sphere, steps, torus } from './shapes.ts';
import { CLEAR_SKY, skyEnvironment } from './sky.ts';
import { checker, colorImage } from './textures.ts';

// Each scene provokes one failure of temporal filters, and loops after this many seconds.
const DURATION = 4;
const KEYS = 120;

/** A value for each key of a swing from 0 to 1, to -1 and back. */
function swing<T>(at: (amount: number) => T): T[] {
  return steps(KEYS, (t) => at(Math.sin(t * TURN)));
}

function checkerFloor(builder: SceneBuilder, size: number, squaresPerUnit: number, dark = 0.12): void {
  const image = colorImage(checker(64), [dark, dark, dark], [0.4, 0.39, 0.37]);
  builder.add(plane(size), builder.material({ textures: { baseColor: builder.texture(image, squaresPerUnit / 2) } }));
}

/** A chequered floor with a red ball, a blue block and a gold ring in a row at z = -1. */
function stage(): SceneBuilder {
  const builder = new SceneBuilder();
  checkerFloor(builder, 30, 2);
  const red = builder.material({ baseColor: [0.75, 0.08, 0.05], roughness: 0.35 });
  const gold = builder.material({ baseColor: [1, 0.75, 0.33], metallic: 1, roughness: 0.3 });
  builder.add(sphere(0.5), red, { translation: [-1.4, 0.5, -1] });
  builder.add(box([0.8, 1.3, 0.8]), builder.matte([0.07, 0.22, 0.65]), {
    translation: [0, 0.65, -1],
    rotation: turned(25),
  });
  builder.add(torus(0.4, 0.14), gold, { translation: [1.4, 0.54, -1], rotation: turned(-20, 90) });
  return builder;
}

function frontCamera(builder: SceneBuilder): number {
  return builder.camera('Front', [0, 1.9, 4.6], [0, 0.5, -0.6]);
}

function inDaylight(builder: SceneBuilder, name: string, cuts?: readonly number[]): Scene {
  builder.sun(directionAt(-55, 40), 3.5, [1, 0.95, 0.86]);
  return builder.build(name, skyEnvironment(CLEAR_SKY), cuts);
}

/** Disocclusion behind a moving post, and a shadow that has no motion vectors. */
export function movingOccluder(): Scene {
  const builder = stage();
  const post = builder.add(cylinder(0.3, 1.8), builder.matte([0.8, 0.45, 0.08]), { translation: [0, 0, 0.9] });
  builder.animate(
    post,
    'translation',
    DURATION,
    swing((amount) => [2 * amount, 0, 0.9]),
  );
  frontCamera(builder);
  return inDaylight(builder, 'moving-occluder');
}

/** A small, bright, fast light that leaves a trail in any history that trusts it. */
export function fastEmitter(): Scene {
  const builder = stage();
  const path = steps(2 * KEYS, (t) => moved([0, 0.6, -0.7], directionAt(3 * 360 * t, 0), 2.3));
  const ball = builder.add(sphere(0.14, 16), builder.emitter([60, 30, 10], { reactive: 1 }), { translation: path[0] });
  builder.animate(ball, 'translation', DURATION, path);
  frontCamera(builder);
  return builder.build('fast-emitter', { radiance: [0.02, 0.024, 0.035] });
}

/** All the lighting changes at once, each second, while nothing moves. */
export function lightSwitch(): Scene {
  const builder = new SceneBuilder();
  cornellRoom(builder);
  const placement = { translation: [0, 1.995, 0], rotation: turned(0, 90) } as const;
  const ceilingLight = builder.add(quad(0.5), builder.emitter([17, 14, 10]), placement);
  builder.animate(ceilingLight, 'visible', DURATION, [[1], [0], [1], [0], [1]], 'step');
  builder.add(sphere(0.09, 16), builder.emitter([3, 7, 18]), { translation: [-0.6, 0.09, 0.55] });
  return builder.build('light-switch', { radiance: [0.08, 0.08, 0.08] });
}

/** Two fans of wires, about 0.3 pixels wide in a 720-pixel image. One stands still and one turns. */
export function thinLines(): Scene {
  const builder = new SceneBuilder();
  const fan = new Mesh();
  for (let degrees = 0; degrees < 180; degrees += 5) {
    const [[x, , y], [sideX, , sideY]] = [directionAt(degrees, 0), scaled(directionAt(degrees + 90, 0), 0.0006)];
    const corner = (end: number, side: number): Vector3 => [end * x + side * sideX, end * y + side * sideY, 0];
    fan.polygon([corner(-1, 1), corner(1, 1), corner(1, -1), corner(-1, -1)]);
  }
  const [wires, dark] = [fan.build(), builder.material({ baseColor: [0.01, 0.01, 0.01], doubleSided: true })];
  builder.add(wires, dark, { translation: [-1.1, 0, 0] });
  const turning = builder.add(wires, dark, { translation: [1.1, 0, 0] });
  builder.animate(
    turning,
    'rotation',
    DURATION,
    steps(2, (t) => turned(0, 0, 20 * t)),
  );
  builder.add(quad(12), builder.matte([0.8, 0.8, 0.8]), { translation: [0, 0, -0.5] });
  builder.camera('Front', [0, 0, 4], [0, 0, 0]);
  return builder.build('thin-lines', { radiance: [1, 1, 1] });
}

/** Fine squares out to the horizon, as a texture and as real tiles, under a gliding camera. */
export function moireFloor(): Scene {
  const builder = new SceneBuilder();
  checkerFloor(builder, 400, 8, 0.02);
  // Texture filtering cannot smooth these, so they alias unless the frames are combined well.
  const bars = new Mesh();
  for (let i = 0; i < 400; i++) bars.box([3, 0.004, 0.05], [1.6, 0.002, 4 - i * 0.1]);
  builder.add(bars.build(), builder.matte([0.85, 0.8, 0.7]));
  const camera = builder.camera('Low', [0, 0.8, 4], [0, 0, -1], 45);
  builder.animate(
    camera,
    'translation',
    DURATION,
    swing((amount) => [0.3 * amount, 0.8, 4 - 0.5 * amount]),
  );
  return inDaylight(builder, 'moire-floor');
}

/** What a moving mirror shows does not move with its surface. */
export function movingMirror(): Scene {
  const builder = stage();
  const frame = builder.add(box([3.7, 2.1, 0.06]), builder.matte([0.05, 0.03, 0.02]), { translation: [0, 1.05, -3] });
  const silver = builder.material({ baseColor: [0.92, 0.94, 0.93], metallic: 1, roughness: 0 });
  builder.add(quad(3.5, 1.9), silver, { parent: frame, translation: [0, 0, 0.035] });
  builder.animate(
    frame,
    'translation',
    DURATION,
    swing((amount) => [0.7 * amount, 1.05, -3]),
  );
  builder.animate(
    frame,
    'rotation',
    DURATION,
    swing((amount) => turned(-12 * amount)),
  );
  builder.camera('Front', [2.2, 2.3, 3.6], [0, 0.7, -1]);
  return inDaylight(builder, 'moving-mirror');
}

/** A wide shot, and from halfway a close one. */
export function cameraCut(): Scene {
  const builder = stage();
  const wide = { from: [0, 1.9, 4.6], target: [0, 0.5, -0.6] } as const;
  const close = { from: [-2.6, 0.8, 0.3], target: [-1.4, 0.5, -1] } as const;
  const shots = [wide, close, wide];
  const camera = builder.camera('Cutting', wide.from, wide.target);
  builder.animate(
    camera,
    'translation',
    DURATION,
    shots.map(({ from }) => from),
    'step',
  );
  builder.animate(
    camera,
    'rotation',
    DURATION,
    shots.map(({ from, target }) => aimed(from, target)),
    'step',
  );
  return inDaylight(builder, 'camera-cut', [DURATION / 2, DURATION]);
}
