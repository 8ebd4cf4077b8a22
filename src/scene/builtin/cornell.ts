import type { Scene } from '../scene.ts';
import { turned } from './maths.ts';
import { GLASS, SceneBuilder } from './scene-builder.ts';
import { box, quad, sphere } from './shapes.ts';

/** A room of two units a side, open towards +z, with a red and a green wall and two blocks. */
export function cornellRoom(builder: SceneBuilder): void {
  const white = builder.matte([0.73, 0.72, 0.69]);
  const wall = quad(2);
  builder.add(wall, white, { rotation: turned(0, -90) });
  builder.add(wall, white, { translation: [0, 2, 0], rotation: turned(0, 90) });
  builder.add(wall, white, { translation: [0, 1, -1] });
  builder.add(wall, builder.matte([0.63, 0.065, 0.05]), { translation: [-1, 1, 0], rotation: turned(90) });
  builder.add(wall, builder.matte([0.14, 0.45, 0.09]), { translation: [1, 1, 0], rotation: turned(-90) });
  builder.add(box([0.6, 1.2, 0.6]), white, { translation: [-0.35, 0.6, -0.3], rotation: turned(18) });
  builder.add(box([0.6, 0.6, 0.6]), white, { translation: [0.38, 0.3, 0.35], rotation: turned(-17) });
  builder.camera('Front', [0, 1, 3.9], [0, 1, 0], 39);
}

export function cornellBox(): Scene {
  const builder = new SceneBuilder();
  cornellRoom(builder);
  builder.add(quad(0.5), builder.emitter([17, 14, 10]), { translation: [0, 1.995, 0], rotation: turned(0, 90) });
  const ball = sphere(0.2, 48);
  builder.add(ball, builder.material(GLASS), { translation: [-0.5, 0.201, 0.6] });
  builder.add(ball, builder.material({ metallic: 1, roughness: 0.08 }), { translation: [0.42, 0.8, 0.35] });
  return builder.build('cornell', { radiance: [0.11, 0.11, 0.12] });
}
