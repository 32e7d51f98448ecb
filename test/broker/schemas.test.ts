import { expect, it } from 'vitest';
import { embed } from '../support/embedded.js';
import { INJECTED_CALL, KANDEV } from '../support/frames.js';

// Every test that plays a host and an agent ends with this check, so it has to be able to fail.
it.each([1, 2])(
  "FAULT-1 the broker's frames satisfy the schema of ACP %i, and a malformed one would not",
  async (protocol) => {
    const setup = { protocol, checkSchemas: true };
    const rig = await embed({ trust: ['kandev'] }, setup);
    const id = await rig.ask((await rig.open([KANDEV])).id, INJECTED_CALL);
    rig.checkBrokerFrames();
    delete rig.agent.responses(id)[0].result.outcome.optionId;
    expect(() => rig.checkBrokerFrames()).toThrow('optionId');
    setup.checkSchemas = false;
  },
);
