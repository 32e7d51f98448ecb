// What other features may use of the inbox.
export { socketFolder } from './socket/folder.js';
export { maskFile, maskText } from './view/mask.js';
