import { afterRunWord, anyArg, type Program } from './program.js';
import { printsVersion } from './version.js';

export const docker: Program = {
  names: 'docker',
  variants: /^(?:docker-compose|podman|podman-compose|nerdctl)$/,
  subcommands: /^(?:compose|image|container|volume|network|system|buildx) /,
  runsInside: /^(?:exec|run)$/,
  syntax: { spellings: 'f=force a=all v=volume v=volumes' },
  proof: printsVersion('--version'),
  risks: (command) => {
    const { args, given } = command;
    const [verb, option] = given.operands.includes('volume') ? ['rm', true] : ['down', given.has('--volumes')];
    // `docker run` can mount the whole disk as root. `docker compose run` starts only what the project describes.
    const isOwnContainer = anyArg(command, /^(?:-v|--(?:volume|mount|privileged))/) || !args.includes('compose');
    const isPrivileged = args[0] === 'login' || (anyArg(command, /^(?:run|create)$/) && isOwnContainer);
    return ['outside', option && given.operands.includes(verb) && 'discards', isPrivileged && 'privileged'];
  },
  mayRunFrom: afterRunWord,
  examples: {
    'docker ps': 'outside, ?',
    'docker compose down -v': 'outside, discards, ?',
    'docker run -v /:/host a': 'outside, privileged, ?',
  },
};
