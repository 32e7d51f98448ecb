import { routineTasks, type Preset } from './preset.js';

export const tasks: Preset = {
  name: 'tasks',
  summary: 'the build, test, lint and format tasks of make, just, task and mise',
  runsProjectCode: true,
  markers: [
    'Makefile',
    'makefile',
    'GNUmakefile',
    'justfile',
    'Justfile',
    '.justfile',
    'Taskfile.y*ml',
    'mise.toml',
    '.mise.toml',
  ],
  commands: [
    ...routineTasks('make', 'just', 'task', 'mise run'),
    'make',
    'make all',
    'just --list',
    'task --list',
    'mise tasks',
  ],
  examples: {
    approves: [
      'make',
      'make -j 4 lint test',
      'make test PKG=./api',
      'just fmt',
      'task build',
      'mise run test:integration',
    ],
    asks: [
      'make push',
      'make test install',
      'make build-and-deploy',
      'make test SHELL=./x',
      'make test ARGS="; rm x"',
      'make test --eval="x: ; rm x"',
      'just test release',
      'mise run lint ::: publish',
    ],
  },
};
