import type { ErrorCode } from '../../error.ts';
import type { Scene } from '../scene.ts';

export interface LocalFile {
  readonly path: string;
  readonly blob: Blob;
}

export interface LoadRequest {
  /** An absolute URL, or files from the user. */
  readonly origin: string | { readonly main: LocalFile; readonly others: readonly LocalFile[] };
  readonly scene?: number | string;
  readonly allowedOrigins?: readonly string[];
}

export type LoadReply =
  | { readonly progress: { readonly step: string; readonly fraction: number } }
  | { readonly scene: Scene }
  | { readonly code: ErrorCode; readonly message: string };
