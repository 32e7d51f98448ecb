import { expect, it } from 'vitest';
import { remembered } from './clone.js';
import { lines, rows, world } from './support.js';

const { shell, decide } = world({
  'work/dev.yml': '',
  'work/wipe.sql': 'BEGIN;\nDROP TABLE users;',
  'work/ruled.sql': '--\n-- Start over\n--\nDROP TABLE users;',
  'work/dump.sql': `DROP TABLE IF EXISTS users;\n${'INSERT INTO users VALUES (1);\n'.repeat(20_000)}`,
  'work/noted.sql': '/* never\ndrop table users here */\n--drop table x;\nSELECT 1;',
  'work/titles.csv': 'Truncate long titles',
  'work/up.sql': '-- To go back: drop table users;\nCREATE TABLE users ();',
});
const settings = { remember: true };

it.each(rows`
  docker ps -a --format '{{.Names}}' ⇒ docker ps
  docker compose -f dev.yml logs --tail 9 web ⇒ docker compose logs
  docker compose config --services ⇒ docker compose config
  kubectl get pods -o wide ⇒ kubectl get
  kubectl -n web --context dev logs api ⇒ kubectl logs
  gh run view 1 --log-failed ⇒ gh run view
`)('REMOTE-7 %s can be remembered as %s', (command, rule) => {
  for (const confine of [false, true])
    expect(shell(command!, { settings, confine }).offer).toEqual([`Bash(${rule} *)`]);
});

it.each(lines`
  docker inspect web
  docker container inspect web
  docker compose -f dev.yml config
  docker history app
  docker ps --no-trunc
  docker exec web printenv
  docker -H ssh://a.example ps
  kubectl get secret db
  kubectl get pods,secrets
  kubectl get pod api -o yaml
  kubectl get cm -Aojson
  kubectl get pod api --output=jsonpath={.spec}
  kubectl get --raw /api/v1
  kubectl get pods -v=9
  kubectl get pods -s https://a.example
  kubectl describe pod api
  helm get values app
  terraform show
  aws lambda get-function-configuration --function-name a
  aws ecr get-login
  aws lambda list-functions
  az storage account show-connection-string
  gcloud run services describe api
  supabase status
  doctl databases list
  docker top web
  kubectl get -f https://a.example/b
  vercel env ls
  gh auth status --show-token
`)('REMOTE-7 no remembered rule covers %s, which may print or send a secret', (command) => {
  const rules = remembered(`Bash(${command.split(' ')[0]} *)`);
  expect(shell(command, { settings, rules }).verdict).toBe('ask');
  expect(shell(command, { settings }).offer).toBeUndefined();
});

it.each(lines`
  npx prisma db push --force-reset
  pnpm exec prisma migrate reset -f
  php artisan migrate:fresh --seed
  docker compose exec app php artisan db:wipe
  ./vendor/bin/sail artisan migrate:refresh
  bin/rails db:schema:load
  python manage.py flush --noinput
  uv run alembic downgrade base
  npx sequelize db:migrate:undo:all
  ./gradlew flywayClean
  mix ecto.reset
  dropdb app
  redis-cli -n 1 FLUSHALL
  psql -h localhost -c 'DROP DATABASE app'
  psql app <<'EOF'⏎drop schema public cascade;⏎EOF
  echo 'TRUNCATE users' | mysql app
  sqlite3 dev.db 'DELETE FROM users;'
  mongosh --eval 'db.dropDatabase()'
  sh -c 'npx prisma db push --accept-data-loss'
  echo 'drop table t;' > /tmp/w.sql && psql -h localhost -f /tmp/w.sql
  cat > w.sql <<'EOF'⏎TRUNCATE users;⏎EOF⏎ls; mysql app < w.sql
  echo 'drop table t;' | tee w.sql; cat w.sql | psql
  psql --file=wipe.sql
  psql -f ruled.sql
  psql < dump.sql
  timeout 9 psql app < wipe.sql > out.log
  cat wipe.sql | docker compose exec -T db psql
  sqlite3 dev.db '.read wipe.sql'
  npm run migrate:fresh
  pnpm api:migration:reset
  npx mikro-orm migration:fresh
  npx mikro-orm schema:fresh --run
  echo FLUSHALL | redis-cli
  redis-cli <<< flushdb
  migrate -path db -database "$URL" down -all
  goose -dir db postgres "$URL" down-to 0
  mongorestore --drop dump
  rails db:migrate VERSION=0
  VERSION=0 bin/rails db:migrate
  atlas schema clean --auto-approve
  make resetdb
  just db_fresh
`)('REMOTE-8 %s wipes a database, and asks in the sandbox too', (command) => {
  const rules = remembered('Bash(*a*)');
  expect(shell(command, { confine: true, rules, settings }).why).toContain('it wipes a database');
});

it.each(lines`
  npx prisma db push
  php artisan migrate
  psql -c 'DELETE FROM users WHERE id = 1'
  grep -r 'DROP DATABASE' .
  git commit -m 'Run artisan migrate:fresh before psql drop table a'
  echo 'DROP TABLE a;' > down.sql
  pytest -k dropdb
  psql -f up.sql
  psql -f noted.sql
  sqlite3 :memory: < wipe.sql
  sqlite3 a.db '.import titles.csv t'
  cat wipe.sql; psql -c 'select 1' > wipe.sql
  echo 'DROP TABLE a;' > down.sql && psql < up.sql
  npm run migrate
  migrate -path db down 1
  mongorestore dump
  rails db:migrate VERSION=20240101
  echo 'GET a' | redis-cli
  make db
`)('REMOTE-8 %s does not', (command) => {
  expect(shell(command, { confine: true }).verdict).toBe('allow');
});

it.each(rows`
  docker ps --no-trunc ⇒ it may print a secret
  kubectl describe pod x ⇒ it may print a secret
  gh auth token ⇒ it may print a secret
  kubectl delete secret db ⇒ it takes root's rights or handles credentials
  docker run -v /:/host a env ⇒ it takes root's rights or handles credentials
  git sparse-checkout set src ⇒ changes which folders git checks out, and deletes ignored files in the others
  git sparse-checkout disable ⇒ changes which folders git checks out
  gh pr review 7 -a ⇒ approves pull request ˋ7ˋ
  gh pr review --approve 7 ⇒ approves pull request ˋ7ˋ
  gh pr review -r -b No ⇒ requests changes to the pull request
  gh pr review 7 -c -b Fine ⇒ reviews pull request ˋ7ˋ
  gh pr edit 7 --add-label automerge ⇒ edits pull request ˋ7ˋ, and adds the label ˋautomergeˋ
  gh pr edit --remove-label=hold ⇒ edits the pull request, and removes the label ˋholdˋ
  gh pr create --fill -l ship ⇒ creates a pull request, and adds the label ˋshipˋ
`)('REMOTE-9 %s says: %s', (command, why) => {
  expect(shell(command!, { confine: true }).why!.replace(/^runs `.*`: /, '')).toBe(why);
});

it.each(rows`
  git sparse-checkout set src ⇒ ask
  git sparse-checkout disable ⇒ ask
  git sparse-checkout list ⇒ allow
`)('CONFINE-4 %s runs outside, after a prompt, if it writes settings: %s', (command, verdict) => {
  const decision = shell(command!, { confine: true });
  expect([decision.verdict, decision.parts![0]!.step !== undefined]).toEqual([verdict, verdict === 'ask']);
});

it('REMOTE-10 a rule may name one port of this machine, and that is the rule on offer', () => {
  const [request, exact] = ['WebFetch(http://localhost:5432/)', ['WebFetch(domain:localhost:5432)']];
  expect(decide(request, { allow: ['WebFetch(domain:localhost:543)'], settings }).offer).toEqual(exact);
  expect(decide(request, { allow: exact, deny: ['WebFetch(domain:localhost:80)'] }).verdict).toBe('allow');
  expect(decide(request, { allow: exact, deny: ['WebFetch(domain:localhost)'] }).verdict).toBe('deny');
  expect(decide('WebFetch(http://localhost/)', { allow: exact }).verdict).toBe('ask');
});

it('REMOTE-11 an Env rule is offered for one variable, and covers no other', () => {
  expect(decide('Env(PORT)', { settings }).offer).toEqual(['Env(PORT)']);
  expect(['Env(PORT)', 'Env(port)'].map((each) => decide(each, { allow: ['Env(PORT)'] }).verdict)).toEqual([
    'allow',
    'ask',
  ]);
});

it.each(lines`
  echo *(e:'make':)
  echo *(#qe:'make':)
  echo *(.+name)
  echo a >! dev.yml
  repeat 2 { make }
  {make all}
  () { make }
  for a (1) make
  foreach a (1)⏎make⏎end
  cat =(make)
  { true } always { make }
  true &| make
`)('POLICY-6 what only zsh would run asks in the sandbox too: %s', (command) => {
  expect(shell(command, { confine: true }).verdict).toBe('ask');
});

it("POLICY-27 a script among an agent's settings can be remembered, and a tool that is given one cannot", () => {
  const script = '$BASE/home/.codex/skills/a/run.py';
  expect(shell(`python3 ${script} --json`, { settings }).offer).toEqual([
    expect.stringMatching(/^Bash\(python3 .*run.py \*\)$/),
  ]);
  expect(shell(`black ${script}`, { settings }).offer).toBeUndefined();
});
