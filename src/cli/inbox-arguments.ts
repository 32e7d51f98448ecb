import type { KeyObject } from 'node:crypto';
import { UsageError } from '../common/errors.js';
import type { FlagValues } from '../config/flags.js';
import type { BusAddress } from '../inbox/bus/address.js';
import { Inbox } from '../inbox/client/inbox.js';
import { openKeyFile } from '../inbox/keys/key-file.js';
import { socketFolder } from '../inbox/socket/folder.js';
import { SocketTransport } from '../inbox/socket/transport.js';

export const INBOX_FLAGS = {
  key: { value: 'FILE', help: 'The private key that keygen wrote' },
  bus: { value: 'URL', help: 'Use the brokers on this NATS bus, and not those of this machine' },
  config: { value: 'FILE', help: "Read the bus's credentials from this config file" },
} as const;

type InboxFlags = FlagValues<typeof INBOX_FLAGS>;

/** Lends the inbox that the flags name, and the key if they name one. */
export async function withInbox(
  flags: InboxFlags,
  use: (inbox: Inbox, key: KeyObject | undefined) => Promise<number>,
): Promise<number> {
  if (flags.bus !== undefined && flags.key === undefined) {
    throw new UsageError('--bus needs --key FILE: requests on the bus are sealed to the approvers');
  }
  const bus = await busAddress(flags);
  const key = flags.key === undefined ? undefined : await openKeyFile(flags.key);
  const transport =
    bus && key
      ? await (await import('../inbox/bus/transport.js')).BusTransport.connect(bus, key)
      : new SocketTransport([socketFolder()]);
  try {
    return await use(new Inbox(transport), key);
  } finally {
    await transport.close();
  }
}

/** The same, for a command that cannot work without a key. */
export function withInboxAndKey(
  flags: InboxFlags,
  use: (inbox: Inbox, key: KeyObject) => Promise<number>,
): Promise<number> {
  if (flags.key === undefined) throw new UsageError('--key FILE is missing; "acp-broker keygen FILE" makes a key');
  return withInbox(flags, (inbox, key) => use(inbox, key!));
}

export async function busAddress({ bus, config }: InboxFlags): Promise<BusAddress | undefined> {
  if (bus === undefined) return undefined;
  const { nats } = config === undefined ? {} : await (await import('../config/load.js')).readOptions(config);
  return (await import('../inbox/bus/address.js')).readBusAddress(bus, nats);
}
