import { resolve } from 'node:path';
import { messageOf, SteadylightError } from '../../error.ts';
import type { Size } from '../../image/image.ts';
import { cameraPath } from '../../node/camera-path.ts';
import { isPanoramaPath, loadEnvironment } from '../../node/environment-file.ts';
import { loadNamedScene } from '../../node/named-scene.ts';
import { awaitedLater } from '../../promises.ts';
import { DEGREES } from '../../scene/builtin/maths.ts';
import { studioEnvironment } from '../../scene/builtin/studio.ts';
import { defaultViewpoint, orbit } from '../../scene/camera.ts';
import { poseScene } from '../../scene/pose.ts';
import type { Camera, Environment, Scene } from '../../scene/scene.ts';
import type { ClipFrame } from '../portable/play-frames.ts';
import { scaledCamera, scaledWorld } from './scaled-world.ts';
import { type CameraMove, type Clip, scoredFrames } from './suite.ts';

const FPS = 30;

/** A clip with all that it names loaded. Clips that name one scene share the object. */
export interface PreparedClip {
  readonly clip: Clip;
  readonly scene: Scene;
  readonly environment: Environment;
  readonly size: Size;
  /** One for each frame. */
  readonly requests: readonly ClipFrame[];
  readonly scored: readonly number[];
  /** Of a scaled clip: the same before scaling, which gives the references. */
  readonly unscaled?: PreparedClip;
}

/** Loads everything before anything is rendered, so that a fault in the last clip is not found minutes later. */
export async function prepareClips(clips: readonly Clip[], dataFolder: string): Promise<PreparedClip[]> {
  const sourceOf = ({ scene }: Clip): string => (/[./\\]/.test(scene) ? resolve(dataFolder, scene) : scene);
  const sources = [...new Set(clips.map(sourceOf))];
  const scenes = new Map(sources.map((source) => [source, awaitedLater(loadNamedScene(source))]));
  const prepared = [];
  for (const clip of clips) {
    try {
      const scene = (await scenes.get(sourceOf(clip))) as Scene;
      const environment = await environmentOf(clip, scene, dataFolder);
      const size = { width: clip.size[0], height: clip.size[1] };
      const plain = { clip, scene, environment, size, requests: requestsOf(clip, scene), scored: scoredFrames(clip) };
      prepared.push(withScaling(plain));
    } catch (cause) {
      if (!(cause instanceof SteadylightError)) throw cause;
      const hint = cause.code === 'file' ? ' Paths start from the --data folder.' : '';
      throw new SteadylightError(cause.code, `Clip "${clip.name}": ${messageOf(cause)}${hint}`, { cause });
    }
  }
  return prepared;
}

function withScaling(unscaled: PreparedClip): PreparedClip {
  const { scaled } = unscaled.clip;
  if (!scaled) return unscaled;
  const requests = unscaled.requests.map((request) => ({ ...request, camera: scaledCamera(request.camera, scaled) }));
  return { ...unscaled, ...scaledWorld(unscaled, scaled), requests, unscaled };
}

async function environmentOf({ environment }: Clip, scene: Scene, dataFolder: string): Promise<Environment> {
  if (environment === undefined) return scene.environment ?? studioEnvironment();
  return loadEnvironment(isPanoramaPath(environment) ? resolve(dataFolder, environment) : environment);
}

function requestsOf(clip: Clip, scene: Scene): ClipFrame[] {
  const { frames, cut, animation, animationStartFrame } = clip;
  const firstShot = shotCameras(clip, scene, clip.camera, 0, cut?.frame ?? frames);
  const secondShot = cut ? shotCameras(clip, scene, cut.camera, cut.frame, frames) : [];
  return [...firstShot, ...secondShot].map((camera, number) => ({
    camera,
    number,
    cut: number === cut?.frame,
    animation,
    time: (animationStartFrame + number) / FPS,
  }));
}

/** A move ends at its stated view, so that slow, fast and still clips of one view share the last frame's reference. */
function shotCameras(clip: Clip, scene: Scene, move: CameraMove, start: number, end: number): Camera[] {
  const { animation, animationStartFrame } = clip;
  const aspect = clip.size[0] / clip.size[1];
  const statedView = cameraPath(scene, aspect, {
    camera: move.name,
    lookFrom: move.from,
    lookAt: move.at,
    yFovRadians: move.fovDegrees && move.fovDegrees * DEGREES,
    orbitRadiansPerFrame: 0,
    animation,
    fps: FPS,
    apertureRadius: 0,
  });
  const target = move.at ?? defaultViewpoint(scene, poseScene(scene, { animation }), aspect, move.name).target;
  return Array.from({ length: end - start }, (_, i) => {
    const steps = swung(start + i - (end - 1), move.swingFrames);
    const stated = { camera: statedView(animationStartFrame + start + i), target };
    const { camera } = orbit(stated, steps * move.orbitDegrees * DEGREES);
    return panned(advanced(camera, steps * move.dolly), steps * move.panDegrees * DEGREES);
  });
}

/** To and fro at the move's own speed through the stated view. Frames a period apart get exactly the same camera. */
function swung(steps: number, period: number | undefined): number {
  if (period === undefined) return steps;
  const radiansPerFrame = (2 * Math.PI) / period;
  return Math.sin((steps % period) * radiansPerFrame) / radiansPerFrame;
}

function advanced(camera: Camera, distance: number): Camera {
  const worldFromView = camera.worldFromView.slice();
  for (let axis = 0; axis < 3; axis++) worldFromView[12 + axis] -= distance * worldFromView[8 + axis];
  return { ...camera, worldFromView };
}

function panned(camera: Camera, radians: number): Camera {
  const [x, y, z] = camera.worldFromView.subarray(12);
  return orbit({ camera, target: [x, y, z] }, radians).camera;
}
