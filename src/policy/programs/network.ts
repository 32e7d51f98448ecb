// Programs that talk to another machine.
import { packing } from './archivers.js';
import { anyArg, type Command, type Program } from './program.js';
import { printsVersion } from './version.js';

export const network: Program[] = [
  {
    names: 'curl',
    syntax: { spellings: 'X=request d=data F=form T=upload-file k=insecure o=output' },
    proof: printsVersion('--version'),
    downloads: true,
    risks: (command) => [curlSendsData(command) && 'publishes'],
    examples: { 'curl -d a=b https://a.example': 'publishes, ?', 'curl -s https://a.example': '?' },
  },
  { names: 'wget', downloads: true, risks: (command) => [anyArg(command, /^--(?:post|method|body)/) && 'publishes'] },
  { names: 'ssh', risks: () => ['publishes', 'outside', 'inline-code'] },
  { names: 'scp', touches: packing, risks: () => ['publishes', 'outside'] },
  { names: 'sftp mosh', risks: () => ['publishes', 'outside'] },
  { names: 'http https xh goreleaser np mail sendmail nc ncat socat ftp', risks: () => ['publishes'] },
];

function curlSendsData({ args }: Command): boolean {
  return args.some((arg, index) =>
    /^(?:-X|--request)$/.test(arg)
      ? !/^(?:GET|HEAD)$/.test(args[index + 1] ?? '')
      : /^(?:-[a-zA-Z]*[dFTXK]|--(?:data|form|json|upload|request|config))/.test(arg),
  );
}
