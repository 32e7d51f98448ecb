import { optionsOfKind, type PermissionOption } from '../common/permission-option.js';
import type { Call } from './call.js';
import type { Ruling } from './request.js';

/** An option of the broker's own that approves the call and also does something lasting, such as adding a rule. */
export interface Proposal {
  readonly option: PermissionOption;
  /** Called once a person has chosen it and that is on record. It must not throw. */
  accept(): void;
}

/** Gives the options that take the place of the agent's `allow_always`, or `undefined` to leave those alone. */
export type OfferSource = (call: Call, ruling: Ruling) => readonly Proposal[] | undefined;

export interface Offer extends Proposal {
  /** What the agent is told when this is chosen: its own `allow_once`. */
  readonly agentOptionId: string;
}

/** The options to show a person. They are the agent's own list, the same object, if no source changes it. */
export function withOffers(
  agentOptions: readonly PermissionOption[],
  call: Call,
  ruling: Ruling,
  sources: readonly OfferSource[],
): { options: readonly PermissionOption[]; offers: readonly Offer[] } {
  const proposals = sources.map((source) => source(call, ruling)).filter((each) => each !== undefined);
  const [once] = optionsOfKind(agentOptions, 'allow_once');
  if (proposals.length === 0 || once === undefined) return { options: agentOptions, offers: [] };

  const offers = proposals
    .flat()
    .filter(({ option }) => !agentOptions.some(({ optionId }) => optionId === option.optionId))
    .map((proposal) => ({ ...proposal, agentOptionId: once.optionId }));
  const options = agentOptions
    .filter(({ kind }) => kind !== 'allow_always')
    .flatMap((option) => (option === once ? [once, ...offers.map((offer) => offer.option)] : [option]));
  return { options, offers };
}
