/** @import { Block, Entry } from './api.js' */
import { fetchDetails } from './api.js';
import { renderBlock } from './blocks.js';
import { element, shortcut, toast } from './dom.js';
import { sizeText } from './words.js';

/** A request's command, diffs and input. Large ones, and the values under masks, are fetched when the person asks. */
export class Details {
  element = element('div', 'details');
  #entry;
  #onResize;
  #isLoading = false;
  #isRevealed = false;
  #hasEnded = false;

  /** @param {Entry} entry @param {() => void} onResize */
  constructor(entry, onResize) {
    this.#entry = entry;
    this.#onResize = onResize;
    if (entry.details) this.#show(entry.details);
    else {
      const opener = element('button', 'opener', `Show all ${sizeText(entry.detailsBytes)} to allow it`, shortcut('o'));
      opener.onclick = () => this.open();
      this.element.append(opener);
    }
  }

  async open() {
    if (this.#entry.details) return;
    this.#entry.details = await this.#load(false);
    if (this.#entry.details) this.#replace(this.#entry.details);
  }

  async toggleMasks() {
    const { details, revealedDigest } = this.#entry;
    if (!details || !revealedDigest) return;
    this.#hasEnded = false;
    const blocks = this.#isRevealed ? details : await this.#load(true);
    if (!blocks || this.#hasEnded) return;
    this.#isRevealed = blocks !== details;
    this.#replace(blocks);
  }

  /** The request has ended, so its secrets need be seen no longer. That goes for a reveal that is under way, too. */
  conceal() {
    this.#hasEnded = true;
    if (!this.#isRevealed || !this.#entry.details) return;
    this.#isRevealed = false;
    this.#replace(this.#entry.details);
  }

  /** @param {boolean} reveal */
  async #load(reveal) {
    if (this.#isLoading) return null;
    this.#isLoading = true;
    const { details, message } = await fetchDetails(this.#entry, reveal);
    this.#isLoading = false;
    if (!details) toast(`Cannot show it: ${message}.`);
    return details ?? null;
  }

  /** @param {Block[]} blocks */
  #replace(blocks) {
    this.element.replaceChildren();
    this.#show(blocks);
    this.#onResize();
  }

  /** @param {Block[]} blocks */
  #show(blocks) {
    for (const block of blocks) this.element.append(renderBlock(block));
    if (!this.#entry.revealedDigest) return;
    const label = this.#isRevealed ? 'Mask the values again' : 'Reveal masked values';
    const revealer = element('button', 'revealer', label, shortcut('v'));
    revealer.onclick = () => this.toggleMasks();
    this.element.append(revealer);
  }
}
