import { homedir } from 'node:os';
import * as z from 'zod';
import { size } from './checkpoints.js';
import type { OptionsOf, ValueTypes } from './values.js';

const HOST = /^((\*\.)?[\w-]+(\.[\w-]+)*|\[[\da-f:]+\])(:\d{1,5})?$/i;
const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'expected the name of a variable, with no value');

// oxlint-disable-next-line typescript/explicit-function-return-type -- the options take their type from the keys
export const sandboxKeys = ({ path }: ValueTypes) => ({
  sandbox: z
    .strictObject({
      read: z
        .array(
          z
            .string()
            .min(1)
            .transform((written) => written.replace(/^~(?=\/|$)/, homedir)),
        )
        .describe(
          "More files and folders that a confined command may read. A relative path starts at the session's folder.",
        ),
      write: z.array(path).describe('More folders that it may write.'),
      caches: z.array(path).describe("More build caches. It writes a copy of its own, and never the user's."),
      hosts: z
        .array(z.string().regex(HOST, 'expected a host such as example.com, *.example.com or localhost:5432'))
        .describe('The hosts that it may reach with no prompt, and ports of this machine such as localhost:5432.'),
      env: z.array(variable).describe('The names of more environment variables that it gets.'),
      logins: z
        .array(
          z.strictObject({
            url: z.url({
              protocol: /^https?$/,
              error: 'expected an address such as https://maven.example.com/releases',
            }),
            variable: variable.describe('The environment variable that holds the token or password.'),
            user: z.string().optional().describe('With a user it is sent as Basic, and otherwise as Bearer.'),
          }),
        )
        .describe('Logins that are added outside the sandbox, to downloads from below that address.'),
      limits: z
        .strictObject({
          processes: z.int().min(8).describe('Processes and threads. The default is 8192.'),
          memory: size.describe("The default is three quarters of this machine's."),
          output: size.describe('What one command may print. The default is 256MB.'),
          temp: size.describe('Temporary files. The default is 16GB, or half of the free space if that is less.'),
        })
        .partial()
        .describe("What a session's commands may use. The one that takes them past a limit is ended."),
      unixSockets: z
        .boolean()
        .describe(
          'With true it may also use Unix sockets that were made outside, where it sees them. With false, none.',
        ),
    })
    .partial()
    .describe('What commands in the sandbox can reach.'),
});

export type SandboxOptions = OptionsOf<typeof sandboxKeys>;
