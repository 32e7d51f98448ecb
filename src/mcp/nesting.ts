/** `JSON.parse` takes any depth, but code that walks a value or writes it out again would overflow the stack. */
export const MAX_NESTING = 1000;
export const TOO_DEEP = `the message is nested more than ${MAX_NESTING} levels deep, so it was not sent`;

export function isTooDeep(message: object): boolean {
  let level: object[] = [message];
  for (let depth = 0; level.length > 0; depth++) {
    if (depth === MAX_NESTING) return true;
    level = level.flatMap((parent) => Object.values(parent).filter((child) => typeof child === 'object' && child));
  }
  return false;
}
