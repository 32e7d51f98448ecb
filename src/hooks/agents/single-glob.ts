// For an agent whose search takes a single glob, so that exclusions cannot be added to the model's own.

export function globWithout(globs: readonly string[]): string {
  return `!{${globs.join(',')}}`;
}

/** What to tell the model when its search is refused. */
export function globAdvice(globs: readonly string[]): string {
  return `The same search passes if its glob is exactly ${globWithout(globs)}, which leaves the guarded files out.`;
}
