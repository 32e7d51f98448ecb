import { expect, it } from 'vitest';
import { rows, world } from './support.js';

const { shell } = world({ 'work/src/a.ts': '' });

it.each(rows`
  git reset --hard ⇒ discards
  git -C src reset -q --har HEAD~1 ⇒ discards rewrites
  git clean -fd ⇒ discards
  git clean -f -e -n ⇒ discards
  git clean -d -en ⇒ discards
  git clean -nd ⇒
  git restore -sSTABLE . ⇒ discards
  git reset --soft main ⇒ rewrites
  git reset HEAD src ⇒
  zip -rm a.zip src ⇒ discards
  tar cf a.tar src --checkpoint-action=exec=a ⇒ inline-code
  git checkout -- src ⇒ discards
  git checkout src ⇒ discards
  git checkout '*.ts' ⇒ discards
  git checkout main ⇒
  git switch --discard main ⇒ discards
  git restore src ⇒ discards
  git restore -SW src ⇒ discards
  git restore --staged src ⇒
  git stash drop ⇒ discards
  git worktree remove -f a ⇒ discards
  git merge --abort ⇒ discards
  rm -rf . ⇒ discards
  rm -r src ⇒ discards
  rm -r "$A" ⇒ discards
  rtk rm -r src ⇒ discards
  rm src/a.ts ⇒
  mv src ../gone ⇒ discards
  mv src lib ⇒
  mv src lib && rm -r lib ⇒ discards
  mv src lib && rm -r ./lib/deep ⇒ discards
  mv src lib && rm -r l* ⇒ discards
  mv -tlib src && rm -r lib ⇒ discards
  git mv src "$A" && rm -r lib ⇒ discards
  cd lib && mv ../src old && cd .. && rm -r lib ⇒ discards
  mv src old && rm -r ../work/lib ⇒ discards
  git mv old new && rm -rf dist ⇒
  mv ./a.log ./b.log; rm -f ./*.tmp ⇒
  ln -sf a b && rm -rf node_modules ⇒
  one=$(mktemp); rm $one ⇒
  rm -f /tmp/out-$(date +%s).log ⇒
  rm -f $(date +'src/*') ⇒ discards
  rm -f $(mktemp; ls) ⇒ discards
  dir=$(mktemp -d); rm -rf "$dir" ⇒
  dir=$(mktemp -d); rm -rf "$dir/src" ⇒ discards
  dir=$(mktemp -d); rm -rf "$dir" "$A" ⇒ discards
  dir=$(mktemp -d); dir=$(pwd); rm -rf "$dir" ⇒ discards
  dir=$(date +src); rm -rf "$dir" ⇒ discards
  dir=$(mktemp -d); mv src "$dir"; rm -rf "$dir" ⇒ discards
  find . -delete ⇒ discards
  find . -name '*.ts' -delete ⇒ discards
  find . -name '*.pyc' -o -delete ⇒ discards
  find . -name '*.pyc' -delete ⇒
  find . -type f -exec rm {} + ⇒ discards
  find . -name __pycache__ -exec rm -r {} + ⇒
  git ls-files | xargs rm ⇒ discards
  git ls-files | xargs nice rm ⇒ discards
  find . -type f -exec sh -c 'rm "$1"' _ {} ';' ⇒ discards
  find . -name '*.pyc' -exec nice rm {} + ⇒
  rm -f $(git ls-files -o) ⇒ discards
  all=$(git ls-files -o); rm $all ⇒ discards
  git ls-files -o | while read f; do rm "$f"; done ⇒ discards
  for f in $(git ls-files -o); do rm "./$f"; done ⇒ discards
  one=$(mktemp); rm "$one" ⇒
  git -c alias.a=reset a --hard ⇒ discards inline-code
  npm run db:reset ⇒ discards
  docker compose down -v ⇒ discards outside
  git commit --amend ⇒ rewrites
  git rebase main ⇒ rewrites
  git rebase --continue ⇒
  git fetch ⇒ outside
  git fetch origin +a:b ⇒ rewrites outside
  git push ⇒ publishes outside
  timeout 9 git push ⇒ publishes outside
  rtk proxy git push ⇒ publishes
  gh pr view ⇒ outside
  gh pr merge ⇒ publishes outside
  gh --version ⇒
  docker ps ⇒ outside
  docker push a ⇒ publishes outside
  kubectl get pods ⇒ outside
  kubectl apply -f a.yaml ⇒ publishes outside
  aws logs delete-log-group ⇒ publishes discards outside
  rtk proxy curl -d a b ⇒ publishes
  ls | docker exec -i web sh ⇒ inline-code outside
  npm publish ⇒ publishes outside
  npx vercel@latest ⇒ publishes outside
  npm install ⇒
  ./gradlew publishToMavenCentral ⇒ publishes
  bash scripts/release.sh ⇒ publishes
  go run ./cmd/deploy ⇒ publishes
  go test ./cmd/deploy ⇒
  mkdir deploy ⇒
  curl -d a=b https://a.example ⇒ publishes
  curl -s https://a.example ⇒
  python3 -c 1 ⇒ inline-code
  python3 -W ignore -Bc 1 ⇒ inline-code
  ls | node ⇒ inline-code
  perl -ne print ⇒ inline-code
  uv run --with a python -c 1 ⇒ inline-code
  go run - ⇒ inline-code
  python manage.py shell ⇒ inline-code
  tool --eval 'print(1)' ⇒ inline-code
  docker compose exec web sh -c ls ⇒ inline-code outside
  python3 a.py -c b.ini ⇒
  bash -c ls ⇒
  sudo ls ⇒ privileged outside
  docker run -v /:/host a ⇒ privileged outside
`)('POLICY-25 %s is in the classes "%s"', (command, classes = '') => {
  const { parts } = shell(command, { allow: ['Read'] });
  expect(parts!.flatMap((part) => part.classes ?? []).join(' ')).toBe(classes);
});

it.each(rows`
  ls && cargo test s3cret ⇒ cargo test: no allow rule matches
  ls && npm s3cret ⇒ npm: no allow rule matches
  make && git -C s3cret push s3cret ⇒ git push: it may publish or push
  git merge s3cret ⇒ git merge: no allow rule matches
  uv run pytest s3cret ⇒ pytest: no allow rule matches
  ls; cat ~/s3cret ⇒ cat: not a proven read: it reads outside the session's folders
  ls > s3cret ⇒ it writes a file that no Edit rule covers
`)('POLICY-26 the reason for %s names the part that asks, and no argument', (command, reason) => {
  expect(shell(command, { allowReads: true, allow: ['Bash(make)'] }).reason).toBe(reason);
});
