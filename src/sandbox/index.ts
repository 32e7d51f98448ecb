// What the rest of the broker may use of the sandbox.
export { foreseenOpinion, withConfinedParts } from './confine/opinion.js';
