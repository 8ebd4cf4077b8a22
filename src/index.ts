export { DISPLAY_VIEWS, type DisplayOptions, type DisplayView, TONE_MAPS, type ToneMap } from './display/display.ts';
export { type ErrorCode, SteadylightError } from './error.ts';
export type { Guides, SampleRequest, Samples } from './frame/images.ts';
export { type DeviceOptions, requestDevice, type Tier } from './gpu/device.ts';
export type { StageTimes } from './gpu/timer.ts';
export { decodeImage } from './image/decode.ts';
export type { ByteImage, FloatImage, Size } from './image/image.ts';
export type { Backend } from './inference/library/backend.ts';
export type { NamedImage } from './metrics/scored-image.ts';
export { Scorer, type ScorerOptions, type Scores } from './metrics/scorer.ts';
export { type LoadModelOptions, loadModel, type ModelSource } from './model/load-model.ts';
export { MODEL_PRESETS, type Model } from './model/model.ts';
export { Denoiser, type DenoiserOptions } from './pipeline/denoiser.ts';
export type { DenoiserSettings } from './pipeline/denoiser-settings.ts';
export type { DenoiserGuides, DenoiserSamples } from './pipeline/host-pipeline.ts';
export type { RecordedFrame } from './pipeline/pipeline.ts';
export type { RenderRequest, RenderTarget } from './pipeline/render-request.ts';
export { type FrameReport, Renderer, type RendererOptions } from './pipeline/renderer.ts';
export {
  DEFAULT_SETTINGS,
  METHODS,
  type Method,
  type RenderSettings,
  type SettingsChanges,
} from './pipeline/settings.ts';
export type { HostCamera } from './reconstruct/host/host-geometry.ts';
export type { InputProblem } from './reconstruct/host/input-problems.ts';
export type { TemporalDebugImages } from './reconstruct/taa/debug-images.ts';
export type { JitterOptions } from './reconstruct/taa/jitter.ts';
export {
  type AntialiaserFrame,
  type AntialiaserOptions,
  TemporalAntialiaser,
} from './reconstruct/taa/standalone-taa.ts';
export { BUILTIN_SCENES } from './scene/builtin/index.ts';
export { defaultViewpoint, lookAt, orbit, sceneCamera, type Viewpoint } from './scene/camera.ts';
export type { LoadOptions } from './scene/gltf/source.ts';
export { type BrowserLoadOptions, loadScene, type SceneSource } from './scene/load-scene.ts';
export { DEFAULT_MATERIAL, type Material, type Rgb, type TextureRef } from './scene/material.ts';
export { type NodeOverride, type PoseOptions, poseScene } from './scene/pose.ts';
export type {
  Camera,
  Environment,
  Light,
  Pose,
  Projection,
  Quaternion,
  Scene,
  TaskOptions,
  Vector3,
} from './scene/scene.ts';
export type { SceneEdit, Tracer } from './tracer/tracer.ts';
