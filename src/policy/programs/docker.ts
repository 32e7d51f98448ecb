import { holds, type Program } from './program.js';

export const docker: Program = {
  names: 'docker',
  variants: /^(?:docker-compose|podman|podman-compose|nerdctl)$/,
  subcommands: /^(?:compose|image|container|volume|network|system|buildx) /,
  runsInside: /^(?:exec|run)$/,
  spellings: 'f=force a=all v=volume v=volumes',
  version: '--version',
  risks: {
    outside: true,
    discards: ({ args, given }) =>
      args.includes('volume') ? args.includes('rm') : args.includes('down') && given.has('--volumes'),
    // `docker run` can mount the whole disk as root. `docker compose run` starts only what the project describes.
    privileged: (command) => {
      const isWide = holds(/^(?:-v|--(?:volume|mount|privileged))/, command) || !command.args.includes('compose');
      return command.args[0] === 'login' || (isWide && holds(/^(?:run|create)$/, command));
    },
  },
  examples: { 'docker compose down -v': 'discards, outside, ?', 'docker run -v /:/host a': 'outside, privileged, ?' },
};
