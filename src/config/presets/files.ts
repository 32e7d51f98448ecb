import type { Preset } from './preset.js';

export const files: Preset = {
  name: 'files',
  summary: 'mkdir, touch, cp, mv, rm, sed -i and tee, where edits are allowed',
  runsProjectCode: false,
  commands: [],
  settings: { fileCommands: true },
  examples: {
    approves: [
      'mkdir -p src/a && touch src/a/b.ts',
      'cp README.md src',
      'mv README.md src/notes.md',
      'rm README.md',
      'rm -rf node_modules',
      `sed -i 's/a/b/' README.md`,
      `sed -i '' -e 's/a/b/' README.md`,
      'echo a | tee -a log.txt',
      'chmod +x README.md',
    ],
    asks: [
      'rm -rf .',
      'rm -rf src',
      'rm ~/notes.txt',
      'rm "$FILE"',
      'cp .env notes.txt',
      'cp README.md .git/hooks/pre-commit',
      'mv README.md ..',
      'ln -s ~ home',
      `sed -i 'w ../a' README.md`,
    ],
  },
};
