import { shellQuote } from '../../common/shell-quote.js';
import { CLIENT_SCRIPT } from '../channel/channel.js';

/** With a channel's folder after it, this has the broker run the command that was approved there. */
export const CLIENT_COMMAND: string = `/bin/sh ${shellQuote(CLIENT_SCRIPT)}`;
