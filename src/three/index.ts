export {
  type ThreeFrameReport,
  ThreeRenderer,
  type ThreeRendererOptions,
  type ThreeSettings,
} from './three-renderer.ts';
