// Programs whose ordinary work is to change something on a server.
import { packing } from './archivers.js';
import type { Program } from './program.js';

const READS =
  /^(?:get|list|ls|describe|show|logs?|status|version|plan|diff|validate|fmt|lint|template|top|whoami)(?:-|$)/;
const WRITES = /^(?:create|delete|apply|put|set|update|patch|remove|rm|write|start|stop)(?:-|$)/;

const risks: Program['risks'] = {
  outside: true,
  publishes: [WRITES, ({ given }) => !given.operands.slice(0, 3).some((arg) => READS.test(arg))],
  privileged: /secret|token|password|credential|parameter/i,
};

export const cloud: Program[] = [
  { names: 'aws gcloud az', subcommands: /^(?!api )/, mayRun: true, risks },
  {
    names: 'kubectl',
    subcommands: true,
    spellings: 'A=all-namespaces n=namespace',
    risks: { ...risks, 'inline-code': /^(?:run|exec|debug)$/ },
    examples: { 'kubectl get pods': 'outside, ?', 'kubectl apply -f a.yaml': 'outside, publishes, ?' },
  },
  { names: 'terraform tofu', oneDash: true, risks },
  { names: 'rclone', touches: packing, risks },
  { names: 'gsutil s3cmd oc helm pulumi cdk sam serverless packer', variants: /^ansible/, risks },
  { names: 'vercel netlify wrangler fly flyctl heroku firebase railway supabase doctl', risks },
];
