// Marks on their way to the gradebook. They go in order, are sent again until the desk answers,
// and wait in the browser's storage meanwhile, so that a reload or a crash loses none.

import { Refused, ask, randomId, session } from "./api.js";

const LONGEST_PAUSE_MS = 4000;
// It tells markers and courses apart, and holds nothing of the link's secret.
const prefix = () => `mle-desk:${session.storage_key}:`;

class Outbox extends EventTarget {
  waiting = [];
  refused = [];
  trouble = "";
  #sending = false;
  #lastOrder = 0;
  #wake = () => {};

  /** Take up what an earlier page left unsent. */
  resume() {
    // Release 0.2.0 filed them under the start of the secret.
    const oldPrefix = `mle-desk:${location.pathname.split("/").at(-2).slice(0, 8)}:`;
    const requests = [];
    for (const [key, text] of Object.entries(storage())) {
      if (!key.startsWith(prefix()) && !key.startsWith(oldPrefix)) continue;
      requests.push(JSON.parse(text));
      store(requests.at(-1));
      if (key.startsWith(oldPrefix)) delete storage()[key];
    }
    requests.sort((a, b) => a.order - b.order);
    this.waiting = requests.filter((request) => !request.refusal);
    this.refused = requests.filter((request) => request.refusal);
    addEventListener("online", () => this.#wake());
    this.#send();
  }

  /** `undoes` is the id of an earlier request, whose starting versions this one goes back to. */
  post(pile, saving, undoes = "") {
    const order = Math.max(Date.now(), this.#lastOrder + 1);
    this.#lastOrder = order;
    const request = { id: randomId(), order, assignment: session.assignment, pile, saving, undoes };
    this.waiting.push(request);
    store(request);
    this.#send();
    return request;
  }

  dismiss(request) {
    this.refused = this.refused.filter((each) => each !== request);
    delete storage()[prefix() + request.id];
    this.#announce("change");
  }

  /** Give up all that is unsent or refused, as the desk will never take it. Returns those requests. */
  abandon() {
    const lost = [...this.refused, ...this.waiting];
    for (const request of lost) delete storage()[prefix() + request.id];
    this.refused = [];
    this.waiting = [];
    this.trouble = "";
    return lost;
  }

  /** Resolves once all is saved, so that what is read next includes it. */
  async emptied() {
    while (this.waiting.length) {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    }
  }

  async #send() {
    this.#announce("change");
    if (this.#sending) return;
    this.#sending = true;
    for (let pause = 250; this.waiting.length; this.#announce("change")) {
      const request = this.waiting[0];
      try {
        this.#delivered(request, await ask("save", request.saving, request.assignment));
      } catch (error) {
        if (session.isRevoked) return;
        if (error instanceof Refused) {
          this.#turnedDown(request, error.message);
        } else {
          this.trouble = error.message;
          this.#announce("change");
          await new Promise((resolve) => {
            this.#wake = resolve;
            setTimeout(resolve, pause);
          });
          pause = Math.min(2 * pause, LONGEST_PAUSE_MS);
        }
      }
    }
    this.#sending = false;
  }

  /** Later marks for the same answer were made on top of this one, and so follow its version. */
  #delivered(request, { versions, scores }) {
    this.waiting.shift();
    this.trouble = "";
    for (const later of this.waiting) {
      if (later.assignment !== request.assignment || later.saving.student !== request.saving.student) continue;
      for (const decision of later.saving.decisions) {
        const sent = request.saving.decisions.find(({ pile }) => pile === decision.pile);
        if (sent) decision.version = versions[decision.pile];
        if (sent && later.undoes === request.id) decision.restore = sent.version;
      }
      store(later);
    }
    delete storage()[prefix() + request.id];
    this.#announce("saved", { request, versions, scores });
  }

  #turnedDown(request, refusal) {
    const moot = this.waiting.filter((later) => later.undoes === request.id);
    for (const undo of moot) delete storage()[prefix() + undo.id];
    this.waiting = this.waiting.slice(1).filter((later) => !moot.includes(later));
    this.trouble = "";
    this.refused.push(Object.assign(request, { refusal }));
    store(request);
    this.#announce("refused", { request });
  }

  #announce(name, detail) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

// Where storage is forbidden or full, the warning on leaving the page is the only guard.
export function storage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

function store(request) {
  try {
    storage()[prefix() + request.id] = JSON.stringify(request);
  } catch (error) {
    console.warn("A mark could not be kept in the browser.", error);
  }
}

export const outbox = new Outbox();
