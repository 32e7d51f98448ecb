import { expect, it } from 'vitest';
import { rows, world } from './support.js';

const { shell } = world({
  'work/.git/config': '',
  'work/.vscode/settings.json': '',
  'work/pkg/.claude/settings.json': '',
  'work/template/.mcp.json': '',
  'work/template/mcp.json': '',
  'work/kit/hooks/a': '',
  'work/docs/a.md': '',
  'work/private/a': '',
  'work/src/a.ts': '',
});

it.each(rows`
  sort -o.git/config README.md ⇒ ask
  curl -so.mcp.json https://a.example ⇒ ask
  cp -t.git/hooks README.md ⇒ ask
  cp -t .vscode template/mcp.json ⇒ ask
  cp --target-directory=.vscode template/mcp.json ⇒ ask
  cp -r template/. . ⇒ ask
  rm -rf .vscode ⇒ ask
  mv pkg other ⇒ ask
  mv kit .github ⇒ ask
  ln -s kit .github ⇒ ask
  git config core.fsmonitor ./x ⇒ ask
  git --no-pager -c a=b -C my-c config core.fsmonitor ./x ⇒ ask
  sed -n 'w.git/config' README.md ⇒ ask
  sed -n '/w a/w .git/config' README.md ⇒ ask
  sed -n 'w .git/config' README.md ⇒ ask
  cp src/a.ts . ⇒ allow
  cp -t docs README.md ⇒ allow
  mv kit other ⇒ allow
  rm -rf docs ⇒ allow
  sed -n 'w out' README.md ⇒ allow
  git commit -m config ⇒ allow
  git commit -m 'alias.x is new' ⇒ allow
`)('POLICY-8 a rule for its program gives %s the verdict %s', (command, verdict) => {
  expect(shell(command, { allow: [`Bash(${command.split(' ')[0]} *)`] }).verdict).toBe(verdict);
});
