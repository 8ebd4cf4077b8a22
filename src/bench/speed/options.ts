import { availableParallelism } from 'node:os';
import { basename } from 'node:path';
import type { Size } from '../../image/image.ts';
import { MODEL_PRESETS, type ModelPreset } from '../../model/model.ts';
import type { Patience } from './clock.ts';

export const SECTIONS = [
  'limits',
  'presets',
  'networks',
  'tracers',
  'frames',
  'methods',
  'sizes',
  'minimal',
  'startup',
  'loading',
] as const;
export type Section = (typeof SECTIONS)[number];

/** The packages of each peer, by the name that chooses it. */
export const PEER_PACKAGES = {
  onnx: ['onnxruntime-web'],
  tfjs: ['@tensorflow/tfjs-core', '@tensorflow/tfjs-backend-webgpu'],
  oidn: ['oidn-web'],
  three: ['three-gpu-pathtracer', 'three-mesh-bvh', 'three'],
} as const;
export type Peer = keyof typeof PEER_PACKAGES;
export const PEERS = Object.keys(PEER_PACKAGES) as Peer[];

export interface SceneChoice {
  /** A .glb or .gltf path, or a built-in scene's name. */
  readonly source: string;
  /** As `loadEnvironment` takes it. Without one, the scene's own or the studio. */
  readonly environment?: string;
}

export interface SpeedOptions extends Patience {
  /** `frames` uses all; `presets`, `methods`, `sizes` and `minimal` use the first. */
  readonly scenes: readonly SceneChoice[];
  /** Names of the scenes for `tracers` and `loading`. All by default. */
  readonly focus: readonly string[] | undefined;
  /** They are measured in this order. */
  readonly sections: readonly Section[];
  readonly peers: readonly Peer[];
  /** `presets` and `networks` use all; the other sections use the first. */
  readonly models: readonly ModelPreset[];
  readonly size: Size;
  readonly frameSizes: readonly Size[];
  readonly scalingSizes: readonly Size[];
  /** `frames` uses all; the other sections use the first. */
  readonly bounces: readonly number[];
  /** Of the scenes that `loading` generates. */
  readonly triangles: readonly number[];
  /** The folder of Open Image Denoise's weights. */
  readonly oidn: string | undefined;
  /** A folder for the pictures that the two tracers made. */
  readonly pictures: string | undefined;
  /** Seconds of load that raise the GPU's clock, and the longest wait for it later. With 0 it is left to idle. */
  readonly warmUp: number;
  /** How many processes load and compile side by side. */
  readonly jobs: number;
  /** Seconds after which whatever is left is omitted. */
  readonly timeLimit: number;
  /** Has each job say on stderr how long its steps took. */
  readonly verbose: boolean;
}

const wide = (height: number): Size => ({ width: (height * 16) / 9, height });

export const DEFAULT_SPEED_OPTIONS: SpeedOptions = {
  scenes: [{ source: 'showcase' }, { source: 'moving-occluder' }],
  focus: undefined,
  sections: SECTIONS,
  peers: PEERS,
  models: MODEL_PRESETS,
  size: wide(1080),
  frameSizes: [720, 1080].map(wide),
  scalingSizes: [360, 720, 1080, 1440, 2160].map(wide),
  bounces: [4, 6],
  triangles: [250_000],
  oidn: undefined,
  pictures: undefined,
  repeats: 5,
  seconds: 0.25,
  warmUp: 1.5,
  jobs: availableParallelism(),
  timeLimit: 1800,
  verbose: false,
};

export function sceneName({ source }: SceneChoice): string {
  return basename(source).replace(/\.(glb|gltf)$/i, '');
}
