// Programs whose ordinary work is to change something on a server.
import { packing } from './archivers.js';
import type { Command, Program, Test } from './program.js';

const READS =
  /^(?:get|list|ls|describe|show|logs?|status|version|plan|diff|validate|fmt|lint|template|top|whoami)(?:-|$)/;
const WRITES = /^(?:create|delete|apply|put|set|update|patch|remove|rm|write|start|stop)(?:-|$)/;

/** Settings and environments hold secrets as often as the stores that are named so. */
const NAMES_SECRET = [
  /secret|token|password|credential|parameter|connection|login/i,
  /^(?:env|variables?|values|manifest|appsettings|databases?)$|(?:^|-)(?:keys?|functions?|configuration|definition)$/,
];

const risks: NonNullable<Program['risks']> = {
  outside: true,
  publishes: [WRITES, ({ given }) => !given.operands.slice(0, 3).some((arg) => READS.test(arg))],
  privileged: NAMES_SECRET,
  'prints-secret': NAMES_SECRET,
  'names-host': /^--(?:server|endpoint|endpoint-url|kubeconfig|kube-apiserver)(?:=|$)/,
};

/** The same risks, for a program that also prints secrets in these uses. */
function alsoSecret(test: Test): Program['risks'] {
  return { ...risks, privileged: [NAMES_SECRET, test], 'prints-secret': [NAMES_SECRET, test] };
}

/** A table has names and states. A whole object has its environment and its data too. */
function printsObjects({ args, given }: Command): boolean {
  const formats = args.flatMap(
    (arg, at) =>
      /^(?:-[A-Za-z]*?o|--output)=?(.*)/
        .exec(arg)
        ?.slice(1)
        .map((value) => value || args[at + 1]) ?? [],
  );
  const isTable = formats.every((format) => format === 'wide' || format === 'name');
  return (
    !isTable ||
    given.has('--raw --template -v --v') ||
    given.operands.some((word) => /^(?:describe|diff|config|dump)$/.test(word))
  );
}

export const cloud: Program[] = [
  {
    names: 'aws gcloud az',
    subcommands: /^(?!api )/,
    mayRun: true,
    risks: alsoSecret(/^(?:describe|show|.*-attribute|describe-stacks)$/),
  },
  {
    names: 'kubectl oc',
    subcommands: true,
    plainOptions: { values: '-n --namespace --context' },
    spellings: 'A=all-namespaces n=namespace s=server',
    risks: {
      ...alsoSecret(printsObjects),
      'names-host': ['--server --kubeconfig -k --kustomize', /:\/\//],
      'inline-code': /^(?:run|exec|debug)$/,
    },
    examples: { 'kubectl get pods': 'outside, ?', 'kubectl apply -f a.yaml': 'outside, publishes, ?' },
  },
  { names: 'terraform tofu', oneDash: true, risks: alsoSecret(/^(?:show|-json)$/) },
  { names: 'rclone', touches: packing, risks: alsoSecret(/^config$/) },
  { names: 'helm', risks: alsoSecret(/^(?:get|template|--debug|-o.*|--output.*)$/) },
  { names: 'supabase', risks: alsoSecret(/^status$/) },
  { names: 'gsutil s3cmd pulumi cdk sam serverless packer', variants: /^ansible/, risks },
  { names: 'vercel netlify wrangler fly flyctl heroku firebase railway doctl', risks: alsoSecret(/^config/) },
];
