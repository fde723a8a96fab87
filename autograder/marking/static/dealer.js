// Keeps the next few answers of a pile at hand, so that going on never waits for the network.

import { ask, randomId, session, tell } from "./api.js";

const AHEAD = 3;
const RENEWAL_MS = 15_000;
const RETRY_MS = 2000;

export class Dealer {
  ahead = [];
  news = null; // the desk's last reply
  trouble = "";
  beyondShare = false;
  #page = randomId();
  #assignment = session.assignment;
  #asking = false;
  #again = false;
  #closed = false;
  #timer;

  /** `state` gives what the screen holds and has passed over. `onNews` is given each reply. */
  constructor(pile, state, onNews) {
    Object.assign(this, { pile, state, onNews });
  }

  take() {
    return this.ahead.shift();
  }

  /** Whether an empty hand means that nothing is left, and not just that nothing has come yet. */
  get isSettled() {
    return Boolean(this.news) && !this.#asking && !this.trouble;
  }

  async refill() {
    this.#again = this.#asking;
    if (this.#asking || this.#closed) return;
    this.#asking = true;
    clearTimeout(this.#timer);
    const { holding, passed, rubric_version } = this.state();
    const wish = {
      page: this.#page,
      pile: this.pile,
      holding: [...holding, ...this.ahead.map((answer) => answer.unit)],
      more: AHEAD - this.ahead.length,
      beyond_share: this.beyondShare,
      passed,
      rubric_version,
    };
    let news = null;
    try {
      news = this.news = await ask("deal", wish, this.#assignment);
      this.ahead = [...this.ahead.filter(({ unit }) => !news.lost.includes(unit)), ...news.answers];
      this.trouble = "";
    } catch (error) {
      this.trouble = error.message;
    }
    this.#asking = false;
    if (this.#closed || session.isRevoked) return this.close();
    this.#timer = setTimeout(() => this.refill(), news ? RENEWAL_MS : RETRY_MS);
    if (this.#again && news) this.refill();
    this.onNews(news);
  }

  /** Give back all but those whose marks are still on their way. */
  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
    tell("deal", { page: this.#page, pile: this.pile, holding: this.state().unsent }, this.#assignment);
  }
}
