import type { Session } from '../acp/session.js';
import type { Policy } from '../policy/policy.js';

/** Where the policy in force comes from. */
export interface PolicySource {
  /** Called for each decision. It gives the same object until something changes, since its compiled form is kept. */
  policyFor(session: Session | undefined): Policy;
  /** Called as the host opens a session, before anything reads the config. The host's request waits for a promise. */
  open?(session: Session): Promise<void> | undefined;
  /** Makes these real paths folders of the session, because a person has let the agent make a worktree there. */
  addFolders?(session: Session, folders: readonly string[]): void;
}
