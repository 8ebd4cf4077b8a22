export type ErrorCode =
  | 'bad-option'
  | 'bad-scene'
  | 'bad-image'
  | 'bad-model'
  | 'bad-texture'
  | 'file'
  | 'limit'
  | 'unsupported'
  | 'no-webgpu'
  | 'device-lost'
  | 'out-of-memory'
  | 'gpu';

/** A failure that the user can act on. The message names the bad value and the remedy; interfaces show it as it is. */
export class SteadylightError extends Error {
  override readonly name = 'SteadylightError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isOutOfMemory(error: unknown): error is SteadylightError {
  return error instanceof SteadylightError && error.code === 'out-of-memory';
}
