export { KeepRules } from './keep-rules.js';
export { offeredRules, rememberOffers } from './offers.js';
export { projectOf } from './project.js';
export { type ProjectRules, RememberedRules } from './remembered-rules.js';
export { RuleStore, type StoredRule } from './store.js';
