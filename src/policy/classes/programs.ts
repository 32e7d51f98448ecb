// The classes of every program but git and gh: by a table where the program is known, and otherwise by its words.
import { posix } from 'node:path';
import type { CommandClass } from '../decision.js';
import { GivenOptions } from '../shell/given-options.js';
import { isInterpreter, scriptIndex } from './inline-code.js';

const PRIVILEGED = /^(?:sudo|doas|su|runuser|pkexec|run0|security|op|pass|vault|printenv|env)$/;
const CONTAINERS = /^(?:docker|docker-compose|podman|podman-compose|nerdctl)$/;
const REMOTE_SHELLS = /^(?:ssh|scp|sftp|mosh)$/;
/** Their ordinary work is to change something on a server. */
const CLOUD =
  /^(?:aws|gcloud|gsutil|az|kubectl|oc|helm|terraform|tofu|pulumi|cdk|sam|serverless|ansible.*|packer|vercel|netlify|wrangler|fly|flyctl|heroku|firebase|railway|supabase|doctl|rclone|s3cmd)$/;
const CLOUD_READS =
  /^(?:get|list|ls|describe|show|logs?|status|version|plan|diff|validate|fmt|lint|template|top|whoami)(?:-|$)/;
const CLOUD_WRITES = /^(?:create|delete|apply|put|set|update|patch|remove|rm|write|start|stop)(?:-|$)/;
const RELEASE_TOOLS = /^(?:goreleaser|np|twine|mail|sendmail|nc|ncat|socat|ftp)$/;
const REGISTRY_CLIENTS = /^(?:npm|pnpm|yarn|bun|cargo|gem|uv|poetry|pdm|hatch|flit)$/;
const REGISTRY_VERBS =
  /^(?:publish|unpublish|pub|push|yank|(?:un)?deprecate|dist-tags?|owner|access|org|team|profile|token|login|adduser)$/;

/** In the name of a script, a task or a subcommand, these say what it does: `deploy:prod`, `scripts/release.sh`. */
const PUBLISHING_WORD =
  /^(?:pre|post|re|un)?(?:deploy|publish|release|push|upload|ship|promote|rollout|submit)(?:s|er|ment)?$/;
const DISCARDING_WORD = /^(?:delete|destroy|drop|erase|nuke|prune|purge|reset|wipe|checkout|rimraf|shred|mkfs|dd)$/;
/** Their arguments name tests and files, so `pytest -k deploy` deploys nothing. */
const CHECKERS =
  /^(?:pytest|unittest|ruff|mypy|pyright|black|isort|flake8|pylint|vitest|jest|mocha|playwright|eslint|oxlint|biome|prettier|tsc|gofmt|goimports|gofumpt|golangci-lint|staticcheck|rustfmt|shellcheck|(?:go|cargo|bun) (?:test|build|vet|fmt|list|doc|check|clippy|bench|nextest))$/;
const TASK_RUNNERS =
  /^(?:g?make|just|task|mise|rake|gradlew?|mvnw?|turbo|nx|lerna|npm|pnpm|yarn|bun|deno|nox|tox|invoke|composer)$/;

export function isChecker(name: string, args: readonly string[]): boolean {
  return CHECKERS.test(name) || CHECKERS.test(`${name} ${args[0]}`);
}

export function programClasses(name: string, args: readonly string[]): CommandClass[] {
  const given = new GivenOptions(args, name);
  const says = (pattern: RegExp): boolean => telling(name, args).some((word) => pattern.test(word));
  const usesRegistry =
    REGISTRY_CLIENTS.test(name) && !isChecker(name, args) && REGISTRY_VERBS.test(given.operands[0] ?? '');
  const reachesHost =
    REMOTE_SHELLS.test(name) || (name === 'rsync' && given.operands.some((arg) => /^[^/]+:/.test(arg)));
  const changesCloud = CLOUD.test(name) && !onlyAsksCloud(given.operands);
  const isPrivileged =
    PRIVILEGED.test(name) ||
    (CLOUD.test(name) && args.some((arg) => /secret|token|password|credential|parameter/i.test(arg)));
  const classes: Readonly<Partial<Record<CommandClass, boolean>>> = {
    discards: says(DISCARDING_WORD) || removesData(name, given),
    publishes:
      usesRegistry ||
      reachesHost ||
      changesCloud ||
      RELEASE_TOOLS.test(name) ||
      sendsData(name, args) ||
      says(PUBLISHING_WORD) ||
      (!isChecker(name, args) && args.some((arg) => /^--(?:push|publish|deploy)(?:=|$)/.test(arg))),
    outside:
      usesRegistry || reachesHost || CONTAINERS.test(name) || CLOUD.test(name) || /^(?:sudo|doas|twine)$/.test(name),
    privileged: isPrivileged || (CONTAINERS.test(name) && (args[0] === 'login' || startsOwnContainer(args))),
  };
  return (Object.keys(classes) as CommandClass[]).filter((each) => classes[each]);
}

/** The words in the names that tell what a command is for: its program, and its tasks, script or subcommands. */
function telling(name: string, args: readonly string[]): string[] {
  if (isChecker(name, args)) return [];
  const own = args.includes('--') && TASK_RUNNERS.test(name) ? args.slice(0, args.indexOf('--')) : args;
  const start = isInterpreter(name) ? Math.max(scriptIndex(own), 0) : 0;
  const operands = own.slice(start).filter((arg) => /^[^\s=-][^\s=]*$/.test(arg));
  const runsFile = isInterpreter(name) || operands[0] === 'run' || name === 'bun';
  const names = TASK_RUNNERS.test(name)
    ? operands
    : operands.slice(0, 3).filter((arg) => runsFile || !/[./]/.test(arg));
  // The folder counts for a file such as `deploy/main.go`, whose own name says nothing.
  const lastNames = names
    .map((path) => (/\/(?:main|index|run)\.\w+$/.test(path) ? posix.dirname(path) : path))
    .map((path) => posix.basename(path));
  return [name, ...lastNames].flatMap(wordsInName);
}

/** `build:deploy`, `build-deploy` and `buildDeploy` each hold the words `build` and `deploy`. */
export function wordsInName(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z]+/);
}

function onlyAsksCloud(operands: readonly string[]): boolean {
  return operands.slice(0, 3).some((arg) => CLOUD_READS.test(arg)) && !operands.some((arg) => CLOUD_WRITES.test(arg));
}

function removesData(name: string, given: GivenOptions): boolean {
  // These empty a folder of the caller's choice first.
  if (/^(?:pytest|vite|venv|virtualenv)$/.test(name)) return given.has('--basetemp --emptyOutDir --clear');
  if (name === 'tar') return given.has('--remove-files');
  if (name === 'zip') return given.has('-m --move');
  if (CONTAINERS.test(name))
    return given.operands.includes('volume')
      ? given.operands.includes('rm')
      : given.operands.includes('down') && given.has('-v --volumes');
  if (/^(?:hg|svn|jj)$/.test(name)) return /^(?:revert|restore|abandon|strip)$/.test(given.operands[0] ?? '');
  return name === 'rsync' && given.names.some((option) => /^--(?:del|remove-source)/.test(option));
}

function sendsData(name: string, args: readonly string[]): boolean {
  if (name === 'pytest') return args.some((arg) => arg.startsWith('--pasteb'));
  if (name === 'wget') return args.some((arg) => /^--(?:post|method|body)/.test(arg));
  if (/^(?:https?|xh)$/.test(name)) return true;
  if (name !== 'curl') return false;
  const isGet = (index: number): boolean => /^(?:GET|HEAD)$/.test(args[index + 1] ?? '');
  return args.some((arg, index) =>
    /^(?:-X|--request)$/.test(arg)
      ? !isGet(index)
      : /^(?:-[a-zA-Z]*[dFTXK]|--(?:data|form|json|upload|request|config))/.test(arg),
  );
}

/** `docker run` can mount the whole disk as root. `docker compose run` starts only what the project describes. */
function startsOwnContainer(args: readonly string[]): boolean {
  const widens = args.some((arg) => /^(?:-v|--(?:volume|mount|privileged))/.test(arg));
  return args.some((arg) => /^(?:run|create)$/.test(arg)) && (widens || !args.includes('compose'));
}
