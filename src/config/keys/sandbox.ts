import { z } from 'zod';
import type { OptionsOf, ValueTypes } from './values.js';

const HOST = /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i;

// oxlint-disable-next-line typescript/explicit-function-return-type -- the options take their type from the keys
export const sandboxKeys = ({ path }: ValueTypes) => ({
  sandbox: z
    .strictObject({
      read: z.array(path).describe('More files and folders that a confined command may read.'),
      write: z.array(path).describe('More folders that it may write.'),
      caches: z.array(path).describe("More build caches. It writes a copy of its own, and never the user's."),
      hosts: z
        .array(z.string().regex(HOST, 'expected a host such as example.com, *.example.com or example.com:8443'))
        .describe('The hosts that it may reach with no prompt.'),
      env: z
        .array(z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, with no value'))
        .describe('The names of more environment variables that it gets.'),
      unixSockets: z.boolean().describe('Whether it may use Unix sockets, in the folders that it can see.'),
    })
    .partial()
    .describe('What commands in the sandbox can reach.'),
});

export type SandboxOptions = OptionsOf<typeof sandboxKeys>;
