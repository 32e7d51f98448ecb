// Programs that talk to another machine.
import { packing } from './archivers.js';
import type { Command, Program } from './program.js';

const risks = { publishes: true, outside: true };

export const network: Program[] = [
  {
    names: 'curl',
    takes: 'addresses',
    spellings: 'X=request d=data F=form T=upload-file k=insecure o=output',
    version: '--version',
    risks: { publishes: curlSendsData },
    examples: { 'curl -d a=b https://a.example': 'publishes, ?', 'curl -s https://a.example': '?' },
  },
  { names: 'wget', takes: 'addresses', risks: { publishes: /^--(?:post|method|body)/ } },
  { names: 'ssh', risks: { ...risks, 'inline-code': true } },
  { names: 'scp', touches: packing, risks },
  { names: 'sftp mosh twine', risks },
  { names: 'http https xh goreleaser np mail sendmail ncat socat ftp', risks: { publishes: true } },
  // With `-z` it only sees whether a port is open.
  { names: 'nc', risks: { publishes: ({ args }) => args[0] !== '-z' || args.some((arg) => /^-.*[cel]/.test(arg)) } },
];

function curlSendsData({ args }: Command): boolean {
  return args.some((arg, index) =>
    /^(?:-X|--request)$/.test(arg)
      ? !/^(?:GET|HEAD)$/.test(args[index + 1] ?? '')
      : /^(?:-[a-zA-Z]*[dFTXK]|--(?:data|form|json|upload|request|config))/.test(arg),
  );
}
