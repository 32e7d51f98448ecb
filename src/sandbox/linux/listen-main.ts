// Runs for a moment in a session's network namespace, and hands the broker a socket that listens there.
import { createServer } from 'node:net';

const server = createServer().listen(0, '127.0.0.1', () => process.send?.('listening', server, () => process.exit()));
