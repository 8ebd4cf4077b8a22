import type { RenderRequest } from '../pipeline/renderer.ts';
import { moved } from '../scene/builtin/maths.ts';
import { defaultViewpoint, framingViewpoint, sceneCamera, type Viewpoint } from '../scene/camera.ts';
import { chooseIndex } from '../scene/choose.ts';
import { type PoseOptions, poseScene, sameValues } from '../scene/pose.ts';
import type { Scene } from '../scene/scene.ts';
import { type Gesture, navigate, shownCamera, targetDistance } from './navigation.ts';
import type { ViewerOptions } from './viewer-options.ts';

/** After a stall, as in a hidden tab, a clip goes on from about where it was. */
const LONGEST_STEP_SECONDS = 0.25;

/** The index that a camera, animation or variant option means, or -1 for none. */
export function chosenIndex(scene: Scene, kind: 'camera' | 'animation' | 'variant', options: ViewerOptions): number {
  const [items, choice] = [scene[`${kind}s`], options[kind]];
  return choice === -1 || (choice === 0 && items.length === 0) ? -1 : chooseIndex(kind, items, choice);
}

/** Decides where the camera is and what time it is in one scene. It outlives a renderer, and so a lost device. */
export class Director {
  readonly scene: Scene;
  #viewpoint: Viewpoint | undefined;
  #camera = -1;
  /** Until the user moves it, the camera goes where the clip takes the scene's own. */
  #followsScene = true;
  #moment: PoseOptions = {};
  #lastPlayedMs: number | undefined;

  constructor(scene: Scene) {
    this.scene = scene;
  }

  get isPlaying(): boolean {
    return this.#lastPlayedMs !== undefined;
  }

  resetCamera(): void {
    this.#viewpoint = undefined;
  }

  move(gesture: Gesture): void {
    this.#viewpoint &&= navigate(this.#viewpoint, gesture);
    this.#followsScene = false;
  }

  /** Advances the clip to the clock, and gives the frame to render. */
  nextShot(options: ViewerOptions, aspect: number, nowMs: number): RenderRequest {
    const isNewClip = this.#advance(options, nowMs);
    const camera = chosenIndex(this.scene, 'camera', options);
    if (camera !== this.#camera) this.resetCamera();
    this.#camera = camera;
    const cut = isNewClip || !this.#viewpoint;
    this.#viewpoint = this.#viewpoint ? this.#followed(this.#viewpoint) : this.#homeViewpoint(Math.max(aspect, 1));
    return { ...this.#moment, camera: shownCamera(this.#viewpoint, aspect, options.depthOfField), cut };
  }

  /** Gives whether the clip changed. */
  #advance(options: ViewerOptions, nowMs: number): boolean {
    const index = chosenIndex(this.scene, 'animation', options);
    const animation = index < 0 ? undefined : index;
    const isNewClip = animation !== this.#moment.animation;
    const plays = options.play && animation !== undefined && this.scene.animations[index].duration > 0;
    const step = plays ? Math.min((nowMs - (this.#lastPlayedMs ?? nowMs)) / 1000, LONGEST_STEP_SECONDS) : 0;
    this.#moment = { animation, time: isNewClip ? 0 : (this.#moment.time ?? 0) + step };
    this.#lastPlayedMs = plays ? nowMs : undefined;
    return isNewClip;
  }

  #homeViewpoint(aspect: number): Viewpoint {
    const { scene } = this;
    const pose = poseScene(scene, this.#moment);
    this.#followsScene = true;
    return this.#camera < 0
      ? framingViewpoint(scene, pose, aspect)
      : defaultViewpoint(scene, pose, aspect, this.#camera);
  }

  #followed(viewpoint: Viewpoint): Viewpoint {
    if (!this.#followsScene || this.#camera < 0 || this.scene.animations.length === 0) return viewpoint;
    const camera = sceneCamera(this.scene, poseScene(this.scene, this.#moment), this.#camera);
    if (sameValues(camera.worldFromView, viewpoint.camera.worldFromView)) return viewpoint;
    const [backX, backY, backZ, , x, y, z] = camera.worldFromView.subarray(8);
    return { camera, target: moved([x, y, z], [backX, backY, backZ], -targetDistance(viewpoint)) };
  }
}
