// Tells the settings of a package manager, which a build needs, from the tokens that are kept in the same files.

const SECRET = /token|passw|secret|auth|credential|key\b|:\/\/[^/\s]*@/i;

const NPM_SETTING = new RegExp(
  `^(${[
    '(@[\\w.-]+:)?registry|save(-\\w+)?|engine-strict|legacy-peer-deps|ignore-scripts|package-lock|fund|audit',
    'loglevel|progress|update-notifier|prefer-\\w+|auto-install-peers|strict-peer-dependencies|shamefully-hoist',
    'node-linker|(public-)?hoist-pattern\\[\\]|(link|prefer)-workspace-packages|resolution-mode|min-release-age',
  ].join('|')})\\s*=\\s*(\\S*)$`,
);

export function holdsNoSecret(text: string): boolean {
  return !SECRET.test(text);
}

/** The well-known settings of an `.npmrc`, as the variables that npm, pnpm and yarn read. */
export function npmVariables(text: string): Record<string, string> {
  const settings = linesOf(text)
    .filter(holdsNoSecret)
    .map((line) => NPM_SETTING.exec(line));
  return Object.fromEntries(settings.flatMap((match) => (match ? [[`npm_config_${match[1]}`, match.at(-1)!]] : [])));
}

function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.trim());
}
