import * as z from 'zod';
import type { OptionsOf, ValueTypes } from './values.js';

const SIZE = /^(\d+(?:\.\d+)?) ?([KkMmGgTt])i?[Bb]?$/;
const NOT_A_SIZE = 'expected a size such as 500MB or 20GB';

export const size: z.ZodType<number, string> = z
  .string(NOT_A_SIZE)
  .regex(SIZE, NOT_A_SIZE)
  .transform((text) => {
    const [, amount, unit] = SIZE.exec(text)!;
    return Math.ceil(Number(amount) * 1024 ** ('KMGT'.indexOf(unit!.toUpperCase()) + 1));
  });

// oxlint-disable-next-line typescript/explicit-function-return-type -- the options take their type from the keys
export const checkpointKeys = ({ duration }: ValueTypes) => ({
  checkpoints: z
    .union(
      [
        z.boolean(),
        z
          .strictObject({
            maxSize: size.describe('The disk space for the checkpoints of all projects. The default is 5GB.'),
            maxFileSize: size.describe('A larger file is not kept. The default is 256MB.'),
            maxAge: duration.describe('How long a checkpoint is kept. The default is 14d.'),
          })
          .partial(),
      ],
      'expected false, or a map with maxSize, maxFileSize or maxAge',
    )
    .describe('Bounds on what is kept for undo. With false nothing is kept, and an approved call can lose work.'),
});

export type CheckpointOptions = OptionsOf<typeof checkpointKeys>;
