import { loopTime } from '../scene/animation.ts';
import { DEGREES, moved } from '../scene/builtin/maths.ts';
import { defaultViewpoint, framingViewpoint, orbit, sceneCamera, type Viewpoint } from '../scene/camera.ts';
import { chooseIndex } from '../scene/choose.ts';
import { poseScene, sameValues } from '../scene/pose.ts';
import { hitDistance } from '../scene/raycast.ts';
import type { Camera, Scene, Vector3 } from '../scene/scene.ts';
import {
  type Gesture,
  navigate,
  type Offset,
  placed,
  positionOf,
  rayThrough,
  shownCamera,
  targetDistance,
  turnBy,
} from './navigation.ts';
import { type Bookmark, bookmarkedPoints, NO_BOOKMARK, type ViewerOptions } from './viewer-options.ts';

/** A frame to render. */
export interface Shot {
  readonly camera: Camera;
  readonly animation?: number;
  readonly time: number;
  readonly cut?: boolean;
}

/** After a stall, as in a hidden tab, a clip goes on from about where it was. */
const LONGEST_STEP_SECONDS = 0.25;

/** The index that a camera, animation or variant option means, or -1 for none. */
export function chosenIndex(scene: Scene, kind: 'camera' | 'animation' | 'variant', options: ViewerOptions): number {
  const [items, choice] = [scene[`${kind}s`], options[kind]];
  return choice === -1 || (choice === 0 && items.length === 0) ? -1 : chooseIndex(kind, items, choice);
}

/** The turntable's angle. Less than a full turn swings to and fro, so that every path is a loop. */
function turnRadians({ turnDegrees, turnSeconds }: ViewerOptions, seconds: number): number {
  const phase = (2 * Math.PI * seconds) / turnSeconds;
  return turnDegrees === 360 ? phase : (turnDegrees / 2) * DEGREES * Math.sin(phase);
}

/** Decides where the camera is and what time it is in one scene. It outlives a renderer, and so a lost device. */
export class Director {
  readonly scene: Scene;
  /** Where to begin, until the first shot. */
  #start: Bookmark | undefined;
  #viewpoint: Viewpoint | undefined;
  #camera = -1;
  /** Until the user moves it, the camera goes where the clip takes the scene's own. */
  #followsScene = true;
  #moment: { readonly animation?: number; readonly time: number } = { time: 0 };
  #isPlaying = false;
  #spinSeconds = 0;
  /** The clock of the last shot, if anything was then running by itself. */
  #lastRunningMs: number | undefined;
  #lastShot: Shot | undefined;
  #jumps = false;

  constructor(scene: Scene, start = NO_BOOKMARK) {
    this.scene = scene;
    this.#start = start;
  }

  get isPlaying(): boolean {
    return this.#isPlaying;
  }

  /** Seconds into the clip. */
  get time(): number {
    const { animation, time } = this.#moment;
    return animation === undefined ? 0 : loopTime(time, this.scene.animations[animation].duration);
  }

  get bookmark(): Bookmark {
    const viewpoint = this.#followsScene ? undefined : this.#viewpoint;
    // Enough decimals to place the camera within a ten-thousandth of its distance.
    const decimals = viewpoint ? Math.min(Math.max(Math.ceil(4 - Math.log10(targetDistance(viewpoint))), 0), 20) : 0;
    const text = (point: Vector3): string => point.map((value) => Number(value.toFixed(decimals))).join();
    const place = viewpoint && { lookFrom: text(positionOf(viewpoint.camera)), lookAt: text(viewpoint.target) };
    const { lookFrom, lookAt } = this.#start ?? place ?? NO_BOOKMARK;
    return { lookFrom, lookAt, time: this.#start?.time ?? (this.#isPlaying ? 0 : Number(this.time.toFixed(3))) };
  }

  resetCamera(): void {
    this.#viewpoint = undefined;
  }

  move(gesture: Gesture): void {
    this.#viewpoint &&= navigate(this.#viewpoint, gesture);
    this.#followsScene = false;
  }

  /** Turns to the surface that is seen at this offset from the image's centre, to orbit it and focus on it. */
  aimAt(offset: Offset): void {
    if (!this.#lastShot || !this.#viewpoint) return;
    const ray = rayThrough(this.#lastShot.camera, offset);
    const distance = hitDistance(this.scene, poseScene(this.scene, this.#moment), ray);
    if (distance === Number.POSITIVE_INFINITY) return;
    this.#viewpoint = placed(this.#viewpoint, ray.origin, moved(ray.origin, ray.direction, distance));
    this.#followsScene = false;
    this.#jumps = true;
  }

  seek(time: number): void {
    this.#moment = { ...this.#moment, time };
  }

  /** Advances the clip and the turntable to the clock, and gives the frame to render. */
  nextShot(options: ViewerOptions, aspect: number, nowMs: number): Shot {
    const step = Math.min(Math.max(nowMs - (this.#lastRunningMs ?? nowMs), 0) / 1000, LONGEST_STEP_SECONDS);
    const isNewClip = this.#advance(options, step);
    const camera = chosenIndex(this.scene, 'camera', options);
    if (camera !== this.#camera) this.resetCamera();
    this.#camera = camera;
    const cut = isNewClip || !this.#viewpoint || this.#jumps;
    this.#viewpoint = this.#viewpoint ? this.#followed(this.#viewpoint) : this.#homeViewpoint(Math.max(aspect, 1));
    const spun = options.spin ? this.#spinSeconds + step : 0;
    if (options.spin) this.move(turnBy(turnRadians(options, spun) - turnRadians(options, this.#spinSeconds)));
    this.#spinSeconds = spun;
    this.#lastRunningMs = this.#isPlaying || options.spin ? nowMs : undefined;
    this.#start = undefined;
    this.#jumps = false;
    this.#lastShot = { ...this.#moment, camera: shownCamera(this.#viewpoint, aspect, options.depthOfField), cut };
    return this.#lastShot;
  }

  /** The frame that a turntable shows this long after the last shot. It changes nothing. */
  turntableShot(options: ViewerOptions, aspect: number, seconds: number): Shot {
    const viewpoint = orbit(this.#viewpoint as Viewpoint, turnRadians(options, seconds));
    const { animation, time } = this.#moment;
    const camera = shownCamera(viewpoint, aspect, options.depthOfField);
    return { animation, time: time + (this.#isPlaying ? seconds : 0), camera };
  }

  /** Gives whether the clip changed. */
  #advance(options: ViewerOptions, stepSeconds: number): boolean {
    const index = chosenIndex(this.scene, 'animation', options);
    const animation = index < 0 ? undefined : index;
    const isNewClip = animation !== this.#moment.animation;
    this.#isPlaying = options.play && animation !== undefined && this.scene.animations[index].duration > 0;
    const time = isNewClip ? (this.#start?.time ?? 0) : this.#moment.time + (this.#isPlaying ? stepSeconds : 0);
    this.#moment = { animation, time };
    return isNewClip;
  }

  #homeViewpoint(aspect: number): Viewpoint {
    const { scene } = this;
    const pose = poseScene(scene, this.#moment);
    const home =
      this.#camera < 0 ? framingViewpoint(scene, pose, aspect) : defaultViewpoint(scene, pose, aspect, this.#camera);
    const points = this.#start && bookmarkedPoints(this.#start);
    this.#followsScene = !points;
    return points ? placed(home, ...points) : home;
  }

  #followed(viewpoint: Viewpoint): Viewpoint {
    if (!this.#followsScene || this.#camera < 0 || this.scene.animations.length === 0) return viewpoint;
    const camera = sceneCamera(this.scene, poseScene(this.scene, this.#moment), this.#camera);
    if (sameValues(camera.worldFromView, viewpoint.camera.worldFromView)) return viewpoint;
    const [backX, backY, backZ] = camera.worldFromView.subarray(8);
    return { camera, target: moved(positionOf(camera), [backX, backY, backZ], -targetDistance(viewpoint)) };
  }
}
