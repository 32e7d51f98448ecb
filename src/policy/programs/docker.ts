import { withoutLeading } from '../shell/options.js';
import type { Word } from '../shell/step.js';
import { type Command, holds, type Program } from './program.js';

const COMPOSE_OPTIONS = { values: '-f -p --file --profile --project-name' };
const READS = /^(?:ps|ls|logs|images|port|stats|version)$/;

export const docker: Program = {
  names: 'docker',
  variants: /^(?:docker-compose|podman|podman-compose|nerdctl)$/,
  subcommands: /^(?:compose|image|container|volume|network|system|buildx) /,
  plainOptions: withoutComposeOptions,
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
      return printsSecret(command) || (isWide && holds(/^(?:run|create)$/, command));
    },
    'prints-secret': (command) => printsSecret(command) && !holds(/^(?:run|create|login|cp|secret)$/, command),
    'names-host': ({ args }) => args.some((arg) => /^(?:-H|--(?:host|context|config)(?:=|$))/.test(arg)),
  },
  examples: { 'docker compose down -v': 'discards, outside, ?', 'docker run -v /:/host a': 'outside, privileged, ?' },
};

/** `docker compose -f dev.yml logs` is `docker compose logs`. For `up` or `run`, the file decides what runs. */
function withoutComposeOptions(args: readonly Word[]): readonly Word[] {
  const rest = args[0]?.value === 'compose' ? withoutLeading(COMPOSE_OPTIONS, args.slice(1)) : [];
  return READS.test(rest[0]?.value ?? '') ? [args[0]!, ...rest] : args;
}

/** These print a container's environment, a command line or a layer's, with the values filled in. */
function printsSecret({ args, given }: Command): boolean {
  const own = given.operands.slice(0, args.includes('compose') ? 5 : 2);
  const onlyNames = given.has('-q --quiet --services --profiles --volumes --images') && own.includes('config');
  const prints = own.some((word) => /^(?:login|inspect|config|convert|history|top|secret|cp|export|save)$/.test(word));
  return (prints && !onlyNames) || /^(?:env|printenv|set)$/.test(args.at(-1) ?? '') || given.has('--no-trunc');
}
