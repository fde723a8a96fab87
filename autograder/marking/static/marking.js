// The marking screen: one answer after another, saved on moving on, with undo.

import { names, questionPane, showNotebook } from "./answer.js";
import { ask, place } from "./api.js";
import { Dealer } from "./dealer.js";
import { button, el, fill, rich, toast } from "./dom.js";
import { Draft } from "./draft.js";
import { showDraft, showProgress } from "./header.js";
import { outbox } from "./outbox.js";
import { reviewForm } from "./review-form.js";
import { rubricForm } from "./rubric-form.js";
import { count, points } from "./words.js";

/** With a student, the screen shows that one answer, and then goes back to where it came from. */
export async function markingScreen({ pile, student, alone, refused }) {
  const [question, answer] = await Promise.all([ask("question", { pile }), student && ask("answer", { pile, student })]);
  return new MarkingScreen(question, answer && cardOf(answer, Boolean(alone)), outbox.refused.find(({ id }) => id === refused));
}

// A card's state is "held" while it is ours to mark, and then "saved" or "passed". A passed one
// is "returned" once the marker asks to be dealt it again.
const cardOf = (answer, alone = false) => ({ answer, alone, state: "held", drafts: answer.questions.map((each) => new Draft(each)) });

class MarkingScreen {
  element = el(".marking");
  trail = []; // every card that was shown, in order
  at = -1; // past the end while there is no card to show
  undoable = [];
  #listening = new AbortController();

  constructor(question, only, refused) {
    this.question = question;
    this.crumb = rich("span", question.title);
    this.asked = question.rubric && questionPane(question);
    this.refused = refused;
    if (only) this.trail.push(only);
    else this.dealer = new Dealer(question.pile, () => this.#holdings(), (news) => this.#hear(news));
  }

  open() {
    const { signal } = this.#listening;
    outbox.addEventListener("saved", ({ detail }) => this.#saved(detail), { signal });
    outbox.addEventListener("refused", () => this.dealer?.refill(), { signal });
    addEventListener("pagehide", () => this.dealer?.close(), { signal });
    this.dealer?.refill();
    this.#show(0);
  }

  /** Saves the draft. False if it cannot be saved, and the marker must stay. */
  leave() {
    if (!this.#commit()) return false;
    this.#listening.abort();
    this.dealer?.close();
    return true;
  }

  get card() {
    return this.trail[this.at];
  }

  get keys() {
    const scroll = (pages) => () => this.element.querySelector(".pane.answer")?.scrollBy(0, pages * innerHeight);
    const always = {
      Escape: () => {
        if (this.dealer) location.hash = place("overview");
        else history.back();
      },
      ArrowLeft: () => this.back(),
      u: () => this.undo(),
      l: () => (location.hash = place("list", { pile: this.question.pile })),
    };
    if (!this.card) return { ...always, ...this.form.keys };
    return {
      ...always, ...this.form.keys,
      Enter: () => this.next(),
      ArrowRight: () => (this.trail[this.at + 1] ? this.#commit() && this.#show(this.at + 1) : this.next()),
      w: this.toggleNames, n: this.notebook, y: () => this.#useRefused(),
      ...(document.activeElement.matches(".pane") ? {} : { ArrowDown: scroll(0.2), ArrowUp: scroll(-0.2) }),
    };
  }

  toggleNames = () => {
    names.shown = !names.shown;
    this.#show(this.at);
  };

  notebook = () => showNotebook(this.card.answer);

  footer() {
    this.forward = el("button.primary", { type: "button", onclick: () => this.next() });
    return el(".buttons.footer",
      this.dealer && [button("Back", "←", () => this.back()), button("Undo", "U", () => this.undo())],
      el("span.gap"), this.forward);
  }

  update() {
    this.form.update?.();
    const isChanged = Boolean(this.card?.drafts.some((draft) => draft.isChanged));
    showDraft(isChanged);
    if (!this.card) return;
    let text = isChanged ? "Save and next" : this.card.state === "saved" ? "Next" : "Skip";
    if (!this.dealer) text = isChanged ? "Save" : "Close";
    fill(this.forward, text, el("kbd", "Enter")).className = isChanged ? "primary" : "quiet strong";
  }

  takeRubric(rubric) {
    if (rubric.version >= this.question.rubric.version) this.question.rubric = rubric;
    this.update();
  }

  next() {
    if (!this.#commit()) return;
    if (!this.dealer) return history.back();
    if (this.card.state === "held") this.card.state = "passed";
    const held = this.trail.findIndex((card) => card.state === "held");
    this.#show(held < 0 ? this.trail.length : held);
    // Otherwise the hand is filled once the mark is saved, when the desk has news to give.
    if (!outbox.waiting.length || this.dealer.ahead.length < 2) this.dealer.refill();
  }

  back() {
    if (this.at > 0 && this.#commit()) this.#show(this.at - 1);
  }

  undo() {
    if (this.card?.drafts.some((draft) => draft.isChanged)) {
      for (const draft of this.card.drafts) draft.revert();
      return this.update();
    }
    this.undoable = this.undoable.filter(({ request }) => !request.refusal);
    const last = this.undoable.pop();
    if (!last) return toast("There is nothing to undo.");
    const { card, request, before } = last;
    const decisions = before.map(([draft, saved], index) => {
      draft.saved = saved;
      draft.revert();
      return draft.decision({ restore: request.saving.decisions[index].version });
    });
    outbox.post(this.question.pile, { ...request.saving, decisions }, request.id);
    card.state = "held";
    this.#show(this.trail.indexOf(card));
    toast("Undone. This answer is as it was before.");
  }

  #commit() {
    const { card } = this;
    if (!card) return true;
    const fault = this.form.check();
    if (fault) toast(fault);
    const changed = card.drafts.filter((draft) => draft.isChanged);
    if (fault || !changed.length) return !fault;
    const before = changed.map((draft) => [draft, draft.saved]);
    const { student, unit } = card.answer;
    const saving = { student, unit: card.alone ? "" : unit, decisions: changed.map((draft) => draft.commit()) };
    this.undoable.push({ card, before, request: outbox.post(this.question.pile, saving) });
    // An answer with only a comment still waits for its score, and must not come straight back.
    card.state = card.drafts.some((draft) => draft.saved.waits) ? "passed" : "saved";
    card.wasSaved = true;
    if (this.refused) outbox.dismiss(this.refused);
    showDraft(false);
    return true;
  }

  #saved({ request, versions }) {
    const cards = this.trail.filter(({ answer }) => answer.student === request.saving.student);
    for (const { question } of cards.flatMap((card) => card.drafts)) {
      question.version = versions[question.pile] ?? question.version;
    }
    if (!outbox.waiting.length) this.dealer?.refill();
  }

  #holdings() {
    const units = (state) => this.trail.filter((card) => card.state === state).map(({ answer }) => answer.unit);
    const isUnsent = ({ answer }) => outbox.waiting.some(({ saving }) => saving.student === answer.student);
    const unsent = outbox.waiting.length ? this.trail.filter(isUnsent).map(({ answer }) => answer.unit) : [];
    const rubric_version = this.question.rubric?.version ?? -1;
    return { holding: [...units("held"), ...unsent], unsent, passed: units("passed"), rubric_version };
  }

  #hear(news) {
    if (news) showProgress(news.progress);
    if (news?.rubric) this.takeRubric(news.rubric);
    if (!this.card) return this.#show(this.trail.length);
    if (this.card.state === "held" && !this.card.wasSaved && news?.lost.includes(this.card.answer.unit)) {
      this.card.state = "passed";
      toast("Someone else has this answer now.");
    }
  }

  #show(at) {
    if (at === this.trail.length && this.dealer.ahead.length) this.trail.push(cardOf(this.dealer.take()));
    this.at = at;
    const { card } = this;
    if (card) this.form = (this.question.rubric ? rubricForm : reviewForm)(this, card);
    else this.form = this.#nothingToShow();
    // The question's pane stays where it is, so that it keeps its scroll position.
    const [first, ...rest] = this.form.panes;
    if (this.element.firstChild !== first) fill(this.element, first);
    while (first.nextSibling) first.nextSibling.remove();
    this.element.append(...rest);
    this.element.dataset.showing = card ? at : "";
    if (card && this.refused) this.#offerRefused();
    this.update();
  }

  #offerRefused() {
    const said = this.refused.saving.decisions.map(({ items = [], score, comment }) => {
      const numbers = items.map((id) => this.question.rubric?.items.findIndex((item) => item.id === id) + 1).filter(Boolean).sort();
      return [numbers.length && `items ${numbers.join(", ")}`, score != null && `score ${points(score)}`, comment && `“${comment}”`];
    });
    const summary = said.flat().filter(Boolean).join("; ") || "no change";
    this.element.querySelector(".scrolls").prepend(el(".notice.bad",
      `This is the mark as it stands. Yours was: ${summary}. `, button("Use mine", "Y", () => this.#useRefused(), "link")));
  }

  #useRefused() {
    for (const { pile, items = [], score, comment = "", accepts } of this.refused?.saving.decisions ?? []) {
      const draft = this.card.drafts.find(({ question }) => question.pile === pile);
      const confirmed = Boolean(accepts) || items.length > 0 || score != null;
      if (draft) Object.assign(draft, { items, comment, typed: String(score ?? ""), confirmed });
    }
    this.update();
  }

  #nothingToShow() {
    const { dealer } = this;
    if (!dealer.isSettled && (dealer.trouble || !dealer.news || dealer.news.answers.length)) {
      return { panes: [el(".finished", el("p.empty", dealer.trouble ? `${dealer.trouble} Trying again…` : "Fetching…"))], keys: {} };
    }
    const passed = this.trail.filter((card) => card.state === "passed");
    const { with_others, share_is_done } = dealer.news;
    const resume = (action) => () => {
      action();
      dealer.refill();
    };
    const keys = { Enter: () => (location.hash = place("overview")) };
    if (share_is_done) keys.h = resume(() => (dealer.beyondShare = true));
    const returnPassed = () => {
      for (const card of passed) card.state = "returned";
    };
    if (passed.length) keys.p = resume(returnPassed);
    let title = this.question.rubric ? "This question is done" : "The reviews are done";
    if (passed.length || with_others) title = "Nothing more for you here";
    if (share_is_done) title = "Your share is done";
    const finished = el(".finished", el(".tick"), el("h1", title),
      with_others > 0 && el("p.soft", `Other markers have ${count(with_others, "answer")} in hand.`),
      el(".buttons",
        keys.p && button(`See the ${passed.length} that you skipped`, "P", keys.p),
        keys.h && button("Help with the rest", "H", keys.h),
        this.undoable.length > 0 && button("Undo", "U", () => this.undo()),
        button("Overview", "Enter", keys.Enter, "primary")));
    return { panes: [finished], keys };
  }
}
