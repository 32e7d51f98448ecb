import * as z from 'zod';
import type { OptionsOf, ValueTypes } from './values.js';

// oxlint-disable-next-line typescript/explicit-function-return-type -- the options take their type from the keys
export const inboxKeys = ({ ownFile, duration }: ValueTypes) => ({
  machine: z.string().min(1).describe("This machine's name on the inbox's cards. The default is its host name."),
  webhook: z
    .strictObject({
      url: z.string().describe('Where to post, such as an ntfy topic or a Slack webhook.'),
      after: duration.optional().describe('How long a request waits before it is told. The default is 1m.'),
      format: z.enum(['text', 'json']).optional().describe('The default is json for Slack, and text otherwise.'),
      headers: z.record(z.string(), z.string()).optional(),
    })
    .describe('Told when a request has waited a while.'),
  nats: z
    .strictObject({
      creds: ownFile,
      nkey: ownFile,
      ca: ownFile,
      cert: ownFile,
      key: ownFile,
      user: z.string(),
      password: z.string(),
      token: z.string(),
    })
    .partial()
    .describe('Credentials and TLS for the bus.'),
});

export type InboxOptions = OptionsOf<typeof inboxKeys>;
export type WebhookSettings = NonNullable<InboxOptions['webhook']>;
export type NatsSettings = NonNullable<InboxOptions['nats']>;
