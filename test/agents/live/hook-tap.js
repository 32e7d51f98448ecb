// Loaded into the broker with `--import`. Notes what each hook sends and gets, in the file that HOOK_TAP names.
// With HOOK_TAP_DROP it hangs up on each hook instead, as a broker that has gone would.
import { subscribe } from 'node:diagnostics_channel';
import { appendFileSync } from 'node:fs';

const file = process.env.HOOK_TAP;
// The agent is not to inherit this.
delete process.env.NODE_OPTIONS;

subscribe('net.server.socket', ({ socket }) => {
  if (process.env.HOOK_TAP_DROP) return void socket.destroy();
  const chunks = [];
  let at;
  socket.prependListener('data', (chunk) => {
    at = Number(process.hrtime.bigint() / 1000n);
    chunks.push(chunk);
  });
  const end = socket.end.bind(socket);
  socket.end = (reply, ...rest) => {
    const [, line] = /^\w*\n(.*)\0$/s.exec(Buffer.concat(chunks.splice(0)).toString()) ?? [];
    if (line) appendFileSync(file, `${JSON.stringify({ at, from: 'hook', line, reply })}\n`);
    return end(reply, ...rest);
  };
});
