// How long `acp-broker pending --json` takes with 100 broker processes and 1,000 waiting requests.
import { InboxBench, REQUESTS_EACH } from './inbox-brokers.js';
import { median } from './measure.js';

const BROKERS = 100;
const RUNS = 7;

const bench = new InboxBench();
try {
  await bench.startLocalBrokers(BROKERS);
  const [first, ...later] = Array.from({ length: RUNS + 1 }, () => bench.timeListing(BROKERS * REQUESTS_EACH));
  console.log(`${BROKERS} brokers, ${BROKERS * REQUESTS_EACH} requests, the whole "pending --json" process:`);
  console.log(`first listing ${first} ms, then a median of ${median(later)} ms over ${RUNS} runs`);
} finally {
  await bench.close();
}
