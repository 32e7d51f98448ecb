import type { CheckpointOptions } from '../config/keys/checkpoints.js';

/** In bytes and milliseconds. */
export interface Limits {
  readonly maxSize: number;
  readonly maxFileSize: number;
  readonly maxAge: number;
}

export const DEFAULT_LIMITS: Limits = { maxSize: 5 * 2 ** 30, maxFileSize: 256 * 2 ** 20, maxAge: 14 * 86_400_000 };

export function limitsOf({ checkpoints }: CheckpointOptions): Limits {
  return { ...DEFAULT_LIMITS, ...(typeof checkpoints === 'object' && checkpoints) };
}
