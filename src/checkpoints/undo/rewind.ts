/** One change of a value. `undefined` stands for a file, a ref or a row that is not there. */
export interface Step<T> {
  readonly before: T | undefined;
  readonly after: T | undefined;
}

export interface Rewound<T> {
  readonly value: T | undefined;
  /** Someone changed it after one of the steps. It goes back no further than to what they made of it. */
  readonly isBlocked: boolean;
}

/** Takes back the steps, newest first, for as long as the value is as each of them left it. */
export function rewind<T>(
  now: T | undefined,
  steps: readonly Step<T>[],
  isSame: (first: T | undefined, second: T | undefined) => boolean,
): Rewound<T> {
  if (steps.length === 0 || isSame(now, steps[0]!.before)) return { value: now, isBlocked: false };
  let value = now;
  for (const { before, after } of steps.toReversed()) {
    if (isSame(value, after)) value = before;
    else if (!isSame(value, before)) return { value, isBlocked: true };
  }
  return { value, isBlocked: false };
}

/** The same for each row of a table, such as a repository's refs. Gives the new table, and the keys that are blocked. */
export function rewindRows(
  now: ReadonlyMap<string, string>,
  steps: readonly { readonly before: ReadonlyMap<string, string>; readonly after: ReadonlyMap<string, string> }[],
): { rows: Map<string, string>; blocked: string[] } {
  const byKey = new Map<string, Step<string>[]>();
  for (const { before, after } of steps) {
    for (const key of new Set([...before.keys(), ...after.keys()])) {
      const step = { before: before.get(key), after: after.get(key) };
      if (step.before !== step.after) byKey.set(key, [...(byKey.get(key) ?? []), step]);
    }
  }
  const rows = new Map(now);
  const blocked: string[] = [];
  for (const [key, changes] of byKey) {
    const { value, isBlocked } = rewind(now.get(key), changes, Object.is);
    if (value === undefined) rows.delete(key);
    else rows.set(key, value);
    if (isBlocked) blocked.push(key);
  }
  return { rows, blocked };
}
