// Commands that plainly wipe a database. No checkpoint brings that back, and a sandbox may be let through to the server.
import { posix } from 'node:path';
import { under } from '../paths.js';
import { type CommandStep, type Step, textsOf } from '../shell/step.js';
import { type Command, pathsIn } from './program.js';

/** A tool and its words, wherever they stand in a command: behind `npx`, `php` or `docker compose exec web`. */
const WIPES = new RegExp(
  ` (?:${[
    /prisma(?:@\S+)? .*(?:migrate reset|--force-reset|--accept-data-loss)/,
    /(?:\S+:)?migrat(?:e|ions?)[-_: ](?:fresh|refresh|reset)(?::\w+)?/,
    /(?:\S+:)?(?:db|database|schema|ecto)[-_:. ]?(?:drop|fresh|reset|wipe|purge|nuke|recreate|truncate\w*)(?::\w+)?/,
    /(?:\S+:)?(?:drop|fresh|reset|wipe|purge|nuke|recreate)[-_:]?(?:db|database)(?::\w+)?/,
    /db:(?:migrate:undo:all|schema:load|seed:replant)|db:migrate .*VERSION=0|VERSION=0 .*db:migrate|ef database update 0/,
    /migrate (?:.* )?down (?:.* )?--?all|goose (?:.* )?(?:reset|down-to 0)|atlas schema clean|mongo(?:restore|import) .*--drop/,
    /(?:manage\.py|django-admin) (?:flush|reset_db|reset_schema|migrate \S+ zero)/,
    /alembic .*downgrade base|(?:migrate:|ecto\.)rollback .*--all|drizzle-kit push\S* .*--force|flyway(?: .*)?[ :]?clean|liquibase .*drop-?all/,
    /mysqladmin (?:.* )?drop|pg_restore (?:.* )?(?:-c|--clean)|(?:dbmate|migrate) (?:.* )?drop/,
  ]
    .map(({ source }) => source)
    .join('|')}) `,
  'i',
);
const CLIENT =
  / (?:psql|pgcli|mysql|mariadb|sqlite3|duckdb|sqlcmd|mongosh|mongo|clickhouse(?:-client)?|cockroach|cqlsh|turso|(?:redis|valkey)-cli|dbshell|(?:db|d1) execute) /;
const STATEMENT =
  /\b(?:flush(?:all|db)\b|drop\s+(?:database|schema|keyspace|table|owned)\s|truncate\s+[\w"`]|delete\s+from\s+[\w."`]+\s*(?:;|$)|dropDatabase\(|\.drop\(\)|deleteMany\(\s*(?:\{\s*\})?\s*\))/i;
/** MySQL runs what stands in a comment with a `!`. Two dashes inside a line may be in a text, or start an option. */
const COMMENT = /^[ \t]*--.*|--[ \t].*|\/\*(?!!)(?:(?!\/\*)[^])*?\*\//gm;
const DATA = /\.(?:csv|tsv|jsonl?|ndjson)$/i;
/** The patterns take time for each pair of words. */
const MAX_WORDS = 64;

export function wipesDatabase(command: Command): boolean {
  const { words, step } = command;
  const values = textsOf([...step.assignments, ...words]);
  // A text with spaces is a message or a query, and not one of the command's words.
  const line = ` ${values
    .slice(0, MAX_WORDS)
    .map((value) => (/\s/.test(value) ? '_' : posix.basename(value)))
    .join(' ')} `;
  if (line.includes(' --help ') || / (?:sqlite3|duckdb) :memory: /.test(line)) return false;
  if (WIPES.test(line)) return true;
  return CLIENT.test(line) && [...textsIn(step), ...scriptsOf(command)].some((text) => STATEMENT.test(text));
}

function textsIn({ words, input, pipedText }: CommandStep): string[] {
  return textsOf([...words, input ?? [], pipedText ?? []].flat());
}

/** The files that a client is given, less their comments: as they start now, and as the line itself writes them. */
function scriptsOf({ step, steps = [], facts }: Command): string[] {
  const before = steps.slice(0, Math.max(steps.indexOf(step), 0));
  const pathsOf = (each: Step): string[] => {
    if (each.kind === 'opaque') return [];
    const words =
      each.kind === 'command'
        ? textsOf(each.words.slice(1)).flatMap((arg) => arg.split(/[\s;]+/))
        : [each.target.value];
    return pathsIn(words.slice(0, MAX_WORDS)).flatMap((name) =>
      each.folders.map((folder) => under(folder ?? '/', name)),
    );
  };
  // A command's redirects are the steps before it, and the command before those feeds its pipe.
  const previous = before.findLastIndex((each) => each.kind === 'command' && !each.isLauncher);
  const feeding = before.slice(step.piped ? previous : previous + 1).filter(({ kind }) => kind !== 'edit');
  const paths = [step, ...feeding].flatMap(pathsOf);
  const written = before.flatMap((each, at) => {
    const writes = each.kind === 'edit' || (each.kind === 'command' && each.words[0]?.value === 'tee');
    const isNamed = writes && pathsOf(each).some((path) => paths.includes(path));
    const writer = isNamed ? before.slice(at).find((next) => next.kind === 'command') : undefined;
    return writer ? textsIn(writer) : [];
  });
  const scripts = paths.filter((path) => !DATA.test(path)).map((path) => facts.readStart(path));
  return [...scripts.filter((text) => !text.includes('\0')), ...written].map((text) => text.replace(COMMENT, ' '));
}
