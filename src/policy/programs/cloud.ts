// Programs whose ordinary work is to change something on a server.
import { packing } from './archivers.js';
import type { Command, Program } from './program.js';

const READS =
  /^(?:get|list|ls|describe|show|logs?|status|version|plan|diff|validate|fmt|lint|template|top|whoami)(?:-|$)/;
const WRITES = /^(?:create|delete|apply|put|set|update|patch|remove|rm|write|start|stop)(?:-|$)/;

const risks: NonNullable<Program['risks']> = {
  outside: true,
  publishes: [WRITES, ({ given }) => !given.operands.slice(0, 3).some((arg) => READS.test(arg))],
  // Settings and environments hold secrets as often as the stores that are named so.
  privileged:
    /secret|token|password|credential|parameter|^(?:env|variables?|values|manifest|appsettings|keys?)$|(?:configuration|task-definition|-keys?)$/i,
  'names-host': /^--(?:server|endpoint|endpoint-url|kubeconfig|kube-apiserver)(?:=|$)/,
};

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
  { names: 'aws gcloud az', subcommands: /^(?!api )/, mayRun: true, risks },
  {
    names: 'kubectl oc',
    subcommands: true,
    plainOptions: { values: '-n --namespace --context' },
    spellings: 'A=all-namespaces n=namespace s=server',
    risks: {
      ...risks,
      privileged: [risks.privileged!, printsObjects],
      'names-host': '--server --kubeconfig',
      'inline-code': /^(?:run|exec|debug)$/,
    },
    examples: { 'kubectl get pods': 'outside, ?', 'kubectl apply -f a.yaml': 'outside, publishes, ?' },
  },
  { names: 'terraform tofu', oneDash: true, risks: { ...risks, privileged: [risks.privileged!, /^(?:show|-json)$/] } },
  { names: 'rclone', touches: packing, risks },
  { names: 'helm', risks: { ...risks, privileged: [risks.privileged!, /^(?:get|template|--debug|-o.*|--output.*)$/] } },
  { names: 'gsutil s3cmd pulumi cdk sam serverless packer', variants: /^ansible/, risks },
  { names: 'vercel netlify wrangler fly flyctl heroku firebase railway supabase doctl', risks },
];
