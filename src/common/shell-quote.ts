/** One word for any POSIX shell, and for zsh. A plain word stays bare, so that a rule for `git push` still matches it. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
