import { generateKeyPairSync } from 'node:crypto';
import { expect, it } from 'vitest';
import { Joiner, publishInPieces } from '../../src/inbox/bus/pieces.js';
import { Opener, Sealer } from '../../src/inbox/keys/sealing.js';

const newPair = () => generateKeyPairSync('ed25519');

it('BUS-2 opens a sealed text for each approver, and for no other key or context', async () => {
  const team = Array.from({ length: 30 }, newPair);
  const sealer = await Sealer.create(team.map(({ publicKey }) => publicKey));
  const sealed = sealer.seal('make deploy', 'here');
  expect(sealed.includes('make deploy')).toBe(false);
  for (const { privateKey } of team) {
    const opened = await new Opener(privateKey).open(sealed, 'here');
    expect([opened?.text, opened?.key.id]).toEqual(['make deploy', sealer.key.id]);
  }
  expect(await new Opener(newPair().privateKey).open(sealed, 'here')).toBeUndefined();
  await expect(new Opener(team[0].privateKey).open(sealed, 'there')).rejects.toThrow('authenticate');
});

it('BUS-2 opens nothing that was changed or cut short', async () => {
  const { publicKey, privateKey } = newPair();
  const [sealed, opener] = [(await Sealer.create([publicKey])).seal('ls', ''), new Opener(privateKey)];
  for (let index = 0; index < sealed.length; index++) {
    for (const damaged of [Buffer.from(sealed.with(index, sealed[index] ^ 1)), sealed.subarray(0, index)]) {
      expect(await opener.open(damaged, '').catch(() => undefined)).toBeUndefined();
    }
  }
});

it('BUS-4 joins the pieces of replies that arrive mixed, and holds no more than its limit', async () => {
  const wholes = [Buffer.alloc(1000, 'a'), Buffer.alloc(177, 'bc'), Buffer.from('d')];
  const pieces: Buffer[] = [];
  const connection: any = {
    info: { max_payload: 100 },
    flush: async () => {},
    publish: (_, piece) => pieces.push(piece),
  };
  await Promise.all(wholes.map((whole) => publishInPieces(connection, 'reply', whole)));
  const join = (joiner: Joiner) => pieces.flatMap((piece) => joiner.add(piece) ?? []);
  expect(Math.max(...pieces.map(({ length }) => length))).toBe(100);
  expect(join(new Joiner(2000))).toEqual(wholes.toReversed());
  expect(join(new Joiner(500))).toEqual([wholes[2], wholes[1]]);
});
