import { optionsOfKind, type PermissionOption } from '../common/permission-option.js';
import type { Call } from './call.js';
import type { Remembered, Ruling } from './request.js';

/** An option of the broker's own that approves the call and also remembers rules. */
export interface Proposal {
  readonly option: PermissionOption;
  readonly rules: readonly string[];
  /** Each rule as the option's name gives it. */
  readonly inWords: readonly string[];
  /** The rules would outlast the session. */
  readonly isLasting: boolean;
  /** Called once a person has chosen it and that is on record. It must not throw. */
  accept(): Remembered;
}

/** What takes the place of the agent's `allow_always`. */
export interface Proposals {
  readonly proposals: readonly Proposal[];
  /** Why there are none. */
  readonly noOffer?: string;
}

/** Gives `undefined` to leave the agent's options alone. */
export type OfferSource = (call: Call, ruling: Ruling) => Proposals | undefined;

export interface Offer extends Proposal {
  /** What the agent is told when this is chosen: its own `allow_once`. */
  readonly agentOptionId: string;
}

/** What a person can choose. */
export interface Choices {
  /** The agent's own list, the same object, if no source changes it. */
  readonly options: readonly PermissionOption[];
  readonly offers: readonly Offer[];
  readonly noOffer?: string;
}

export function withOffers(
  agentOptions: readonly PermissionOption[],
  call: Call,
  ruling: Ruling,
  sources: readonly OfferSource[],
): Choices {
  const given = sources.map((source) => source(call, ruling)).filter((each) => each !== undefined);
  if (given.length === 0) return { options: agentOptions, offers: [] };
  const [once] = optionsOfKind(agentOptions, 'allow_once');
  if (once === undefined)
    return { options: agentOptions, offers: [], noOffer: 'the agent cannot be allowed just once' };

  const offers = given
    .flatMap(({ proposals }) => proposals)
    .filter(({ option }) => !agentOptions.some(({ optionId }) => optionId === option.optionId))
    .map((proposal) => ({ ...proposal, agentOptionId: once.optionId }));
  const options = agentOptions
    .filter(({ kind }) => kind !== 'allow_always')
    .flatMap((option) => (option === once ? [once, ...offers.map((offer) => offer.option)] : [option]));
  return { options, offers, noOffer: offers.length === 0 ? given[0]!.noOffer : undefined };
}
