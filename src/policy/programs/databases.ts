// Commands that plainly wipe a database. No checkpoint brings that back, and a sandbox may be let through to the server.
import { posix } from 'node:path';
import type { Command } from './program.js';

/** A tool and its words, wherever they stand in a command: behind `npx`, `php` or `docker compose exec web`. */
const WIPES = new RegExp(
  ` (?:${[
    /prisma(?:@\S+)? .*(?:migrate reset|--force-reset|--accept-data-loss)/,
    /(?:artisan|ace) (?:.* )?(?:migrat(?:e|ion):(?:fresh|refresh|reset)|db:wipe)/,
    /(?:db|database|schema|ecto)[:. ](?:drop|reset|wipe|purge|truncate\w*)(?::\w+)?/,
    /db:(?:migrate:(?:reset|undo:all)|schema:load|seed:replant)|doctrine:(?:database|schema):drop/,
    /(?:manage\.py|django-admin) (?:flush|reset_db|reset_schema|migrate \S+ zero)/,
    /alembic .*downgrade base|migrate:rollback .*--all|drizzle-kit push\S* .*--force|flyway(?: .*)?[ :]?clean|liquibase .*drop-?all/,
    /dropdb|mysqladmin (?:.* )?drop|pg_restore (?:.* )?(?:-c|--clean)|(?:dbmate|migrate) (?:.* )?drop|(?:redis|valkey)-cli .*flush(?:all|db)/,
  ]
    .map(({ source }) => source)
    .join('|')}) `,
  'i',
);
const CLIENT =
  / (?:psql|pgcli|mysql|mariadb|sqlite3|duckdb|sqlcmd|mongosh|mongo|clickhouse(?:-client)?|cockroach|cqlsh|turso|dbshell|(?:db|d1) execute) /;
const STATEMENT =
  /\b(?:drop\s+(?:database|schema|keyspace|table|owned)\s|truncate\s+[\w"`]|delete\s+from\s+[\w."`]+\s*(?:;|$)|dropDatabase\(|\.drop\(\)|deleteMany\(\s*(?:\{\s*\})?\s*\))/i;
/** The patterns take time for each pair of words. */
const MAX_WORDS = 64;

export function wipesDatabase({ words, step }: Command): boolean {
  const values = words.map(({ value }) => value);
  // A text with spaces is a message or a query, and not one of the command's words.
  const line = ` ${values
    .slice(0, MAX_WORDS)
    .map((value) => (/\s/.test(value) ? '_' : posix.basename(value)))
    .join(' ')} `;
  if (line.includes(' --help ')) return false;
  const texts = [...values, step.input?.value ?? '', step.pipedText?.value ?? ''];
  return WIPES.test(line) || (CLIENT.test(line) && texts.some((text) => STATEMENT.test(text)));
}
