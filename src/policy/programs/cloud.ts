// Programs whose ordinary work is to change something on a server.
import type { Risk } from '../effects.js';
import { packing } from './archivers.js';
import { codeRisk } from './packages.js';
import { afterRunWord, anyArg, type Command, type Program, RUNS_TASK } from './program.js';

const READS =
  /^(?:get|list|ls|describe|show|logs?|status|version|plan|diff|validate|fmt|lint|template|top|whoami)(?:-|$)/;
const WRITES = /^(?:create|delete|apply|put|set|update|patch|remove|rm|write|start|stop)(?:-|$)/;

function risks(command: Command): (Risk | false)[] {
  const { operands } = command.given;
  const onlyAsks = operands.slice(0, 3).some((arg) => READS.test(arg)) && !operands.some((arg) => WRITES.test(arg));
  return [
    'outside',
    !onlyAsks && 'publishes',
    anyArg(command, /secret|token|password|credential|parameter/i) && 'privileged',
  ];
}

export const cloud: Program[] = [
  { names: 'aws gcloud az', subcommands: /^(?!api )/, risks },
  {
    names: 'kubectl',
    subcommands: RUNS_TASK,
    syntax: { spellings: 'A=all-namespaces n=namespace' },
    risks: (command) => [...risks(command), codeRisk(command, '', /^(?:run|exec|debug)$/)],
    mayRunFrom: afterRunWord,
    examples: { 'kubectl get pods': 'outside, ?', 'kubectl apply -f a.yaml': 'outside, publishes, ?' },
  },
  { names: 'terraform tofu', syntax: { oneDash: true }, risks },
  { names: 'rclone', touches: packing, risks },
  {
    names:
      'gsutil oc helm pulumi cdk sam serverless packer vercel netlify wrangler fly flyctl heroku firebase railway supabase doctl s3cmd',
    variants: /^ansible/,
    risks,
  },
];
