import { MIN_SECRET_LENGTH, type Secret, secretsIn, settingsIn } from '../../common/secret-values.js';

/** Passwords that samples and containers come with. They are also the names of programs and fields. */
const STOCK = /^(postgres(ql)?|password|secret|changeme|example|default|development|testing|docker|mariadb|rabbitmq)$/i;
/** What stands between a name and its value as shells, Node, Python, Ruby and JSON print a variable. */
const JOINTS = ['=', '="', "='", ' = ', ': ', ": '", ': "', '":"', '": "', "': '", '"=>"', '" => "'];

/**
 * For a file whose values programs get, and print in their own ways. A password is masked anywhere, even if it is a
 * word. A short or stock one, and any other long value, is masked behind its name.
 */
export function valuesToMask(text: string): Secret[] {
  const weak = secretsIn(text).filter(({ shown }) => shown > 0);
  const bare = weak.map((secret) => secret.text.slice(secret.shown));
  const named = [...weak, ...settingsIn(text)].flatMap(({ text: whole, shown }) => {
    const name = /([\w.-]+)["']?\s*[=:]\s*["']?$/.exec(whole.slice(0, shown))?.[1];
    const starts = name === undefined ? [] : JOINTS.map((joint) => name + joint);
    return [whole.slice(0, shown), ...starts].map((start) => ({
      text: start + whole.slice(shown),
      shown: start.length,
    }));
  });
  const anywhere = bare.filter((value) => !STOCK.test(value)).map((value) => ({ text: value, shown: 0 }));
  return [...anywhere, ...named].filter((secret) => secret.text.length >= MIN_SECRET_LENGTH);
}
