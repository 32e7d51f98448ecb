import type { Facts } from './facts.js';

const ANSWERS: Partial<Facts> = { kindOf: () => 'missing', canEnter: () => false };

/** The facts about a disk that cannot be seen: every question about a path or a repository gets "there is no telling". */
export function unseenDisk(home: string): Facts {
  const noTelling = (): undefined => undefined;
  return new Proxy({ ...ANSWERS, home } as Facts, {
    get: (known, question) => Reflect.get(known, question) ?? noTelling,
  });
}
