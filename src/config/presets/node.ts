import { routineTasks, withAnyArguments, type Preset } from './preset.js';

export const node: Preset = {
  name: 'node',
  summary: 'build, test, lint and format with npm, pnpm, yarn or bun',
  runsProjectCode: true,
  markers: ['package.json', 'deno.json'],
  commands: [
    ...routineTasks(
      'npm run',
      'pnpm run',
      'pnpm',
      'yarn run',
      'yarn',
      'bun run',
      'deno task',
      'turbo run',
      'turbo',
      'nx',
    ),
    ...withAnyArguments(`npm test, npm t, npm ls, bun test, bun build, node --test, node --check, deno test, deno check,
      deno lint, deno fmt, tsc, vue-tsc, vitest, jest, mocha, playwright test, eslint, oxlint, stylelint, biome check,
      biome lint, biome format, prettier, vite build, next build, next lint`),
    // pnpm, yarn and bun also start a package's program by its bare name.
    ...['pnpm', 'yarn', 'bun', 'bun run'].flatMap((manager) =>
      ['tsc', 'vitest', 'jest', 'eslint', 'prettier'].map((tool) => `${manager} ${tool} *`),
    ),
  ],
  examples: {
    approves: [
      'npm test',
      'npm run test:unit -- --watch=false',
      'CI=1 DEBUG=app pnpm --filter web lint',
      'yarn workspace web build',
      'bun test src/deploy.test.ts',
      'TITLE="a b" timeout 60 npm test',
      'npx tsc --noEmit',
      'npx -y prettier@3 --check .',
      'npx prettier --write .',
      './node_modules/.bin/vitest run',
    ],
    asks: [
      'npm publish',
      'npm run deploy',
      'npm run release',
      'npm run build:deploy',
      'pnpm -r publish',
      'npm install left-pad',
      'npx cowsay',
      'npx -c "tsc; rm x"',
      'npm test --script-shell=./x',
      'NODE_OPTIONS=--require=./x npm test',
      'node -e "1"',
      'node --test --import=data:text/javascript,1',
      'npx prettier --write ~/notes.txt',
    ],
  },
};
