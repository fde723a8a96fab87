// The marking screen: one answer after another, saved on moving on, with undo.

import { names, questionPane, showNotebook } from "./answer.js";
import { ask, place } from "./api.js";
import { Dealer } from "./dealer.js";
import { button, el, fill, rich, toast } from "./dom.js";
import { Draft } from "./draft.js";
import { Members } from "./group.js";
import { showDraft, showProgress } from "./header.js";
import { outbox } from "./outbox.js";
import { reviewForm } from "./review-form.js";
import { rubricForm } from "./rubric-form.js";
import { count, describe, points } from "./words.js";

/**
 * With a student, the screen shows that one answer, and then goes back to where it came from.
 * With `steps` too, a JSON list of piles, it first goes through their answers in those.
 */
export async function markingScreen({ pile, student, alone, refused, steps = "[]" }) {
  const [question, answer] = await Promise.all([ask("question", { pile }), student && ask("answer", { pile, student })]);
  const only = answer && cardOf(answer, question, Boolean(alone));
  return new MarkingScreen(question, only, outbox.refused.find(({ id }) => id === refused), JSON.parse(steps));
}

// A card's state is "held" while it is ours to mark, and then "saved" or "passed". A passed one
// is "returned" once the marker asks to be dealt it again.
function cardOf(answer, { rubric }, alone = false) {
  const drafts = answer.questions.map((each) => new Draft(each, !rubric));
  return { answer, drafts, members: new Members(answer, alone), state: "held" };
}

const isChanged = (card) => Boolean(card) && (card.members.isChanged || card.drafts.some((draft) => draft.isChanged));

class MarkingScreen {
  element = el(".marking");
  trail = []; // every card that was shown, in order
  at = -1; // past the end while there is no card to show
  undoable = [];
  #listening = new AbortController();

  constructor(question, only, refused, steps) {
    this.steps = steps;
    this.step = steps.indexOf(question.pile);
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
    // Scrolling brings a group's texts into view, and a smaller window hides items.
    for (const type of ["scroll", "resize"]) addEventListener(type, () => this.form.update?.(), { signal, capture: true });
    if (this.steps.length) showProgress({ total: this.steps.length, left: this.steps.length - this.step - 1 });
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
      this.step > 0 && button("Back", "←", () => this.back()),
      this.dealer && [button("Back", "←", () => this.back()), button("Undo", "U", () => this.undo())],
      el("span.gap"), this.forward);
  }

  update() {
    this.form.update?.();
    const hasChanges = isChanged(this.card);
    showDraft(hasChanges);
    if (!this.card) return;
    let text = hasChanges ? "Save and next" : this.card.state === "saved" ? "Next" : "Skip";
    if (!this.dealer && !this.steps[this.step + 1]) text = hasChanges ? "Save" : "Close";
    fill(this.forward, text, el("kbd", "Enter")).className = hasChanges ? "primary" : "quiet strong";
  }

  takeRubric(rubric) {
    if (rubric.version >= this.question.rubric.version) {
      for (const card of this.trail) card.drafts[0].rebase(this.question.rubric, rubric);
      this.question.rubric = rubric;
    }
    this.update();
  }

  #goToStep(step) {
    const { student } = this.card.answer;
    location.replace(place("mark", { pile: this.steps[step], student, alone: 1, steps: JSON.stringify(this.steps) }));
  }

  next() {
    if (!this.#commit()) return;
    if (this.steps[this.step + 1]) return this.#goToStep(this.step + 1);
    if (!this.dealer) return history.back();
    if (this.card.state === "held") this.card.state = "passed";
    const held = this.trail.findIndex((card) => card.state === "held");
    this.#show(held < 0 ? this.trail.length : held);
    // Otherwise the hand is filled once the mark is saved, when the desk has news to give.
    if (!outbox.waiting.length || this.dealer.ahead.length < 2) this.dealer.refill();
  }

  back() {
    if (this.step > 0) return this.#goToStep(this.step - 1);
    if (this.at > 0 && this.#commit()) this.#show(this.at - 1);
    this.dealer?.refill(); // for the rubric, which may have changed since that answer was marked
  }

  undo() {
    if (isChanged(this.card)) {
      for (const each of [...this.card.drafts, this.card.members]) each.revert();
      return this.update();
    }
    this.undoable = this.undoable.filter(({ request }) => !request.refusal);
    const last = this.undoable.pop();
    if (!last) return toast("There is nothing to undo.");
    const { card, request, before, membersBefore, sent } = last;
    const decisions = before.map(([draft, saved], index) => {
      draft.saved = saved;
      draft.revert();
      return draft.decision({ restore: request.saving.decisions[index].version });
    });
    const members = card.members.restore(membersBefore, sent);
    outbox.post(this.question.pile, { student: card.answer.student, ...members, decisions }, request.id);
    card.state = "held";
    this.#show(this.trail.indexOf(card));
    toast("Undone. This answer is as it was before.");
  }

  #commit() {
    const { card } = this;
    if (!card) return true;
    const fault = this.form.check();
    if (fault) toast(fault);
    const changed = card.drafts.filter((draft) => draft.isChanged || card.members.isChanged);
    if (fault || !changed.length) return !fault;
    const before = changed.map((draft) => [draft, draft.saved]);
    const membersBefore = { saved: card.members.saved, isMarked: card.members.isMarked };
    const sent = card.members.commit();
    const saving = { student: card.answer.student, ...sent, decisions: changed.map((draft) => draft.commit(this.question.rubric)) };
    this.undoable.push({ card, before, membersBefore, sent, request: outbox.post(this.question.pile, saving) });
    // An answer with only a comment still waits for its score, and must not come straight back.
    card.state = card.drafts.some((draft) => draft.saved.waits) ? "passed" : "saved";
    card.wasSaved = true;
    if (this.refused) outbox.dismiss(this.refused);
    showDraft(false);
    return true;
  }

  #saved({ request, versions, scores }) {
    const [{ pile, keeps_score, on_screen }] = request.saving.decisions;
    if (keeps_score && on_screen !== null && points(scores[pile]) !== points(on_screen)) {
      toast(`Your comment is saved. A change of the rubric has made that score ${points(scores[pile])}.`);
    }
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
    if (at === this.trail.length && this.dealer.ahead.length) this.trail.push(cardOf(this.dealer.take(), this.question));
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
    const summary = this.refused.saving.decisions.map((decision) => {
      const numbers = (decision.items ?? []).map((id) => this.question.rubric?.items.findIndex((item) => item.id === id) + 1).filter(Boolean).sort();
      return numbers.length ? `items ${numbers.join(", ")}; ${describe(decision)}` : describe(decision);
    }).join("; ");
    this.element.querySelector(".scrolls").prepend(el(".notice.bad",
      `This is the mark as it stands. Yours was: ${summary}. `, button("Use mine", "Y", () => this.#useRefused(), "link")));
  }

  #useRefused() {
    const { rubric } = this.question;
    for (const { pile, items = [], adjustment = null, score, comment = "", accepts } of this.refused?.saving.decisions ?? []) {
      const draft = this.card.drafts.find(({ question }) => question.pile === pile);
      if (!draft) continue;
      const confirmed = Boolean(accepts) || items.length > 0 || (score ?? adjustment) !== null;
      Object.assign(draft, { items, adjustment, comment, confirmed });
      if (!rubric) draft.typed = String(score ?? "");
      else if (score != null) draft.typeScore(rubric, String(score));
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
      with_others > 0 && el("p.soft", `Other open pages have ${count(with_others, "answer")} in hand. If they close, or are offline for three minutes, the work comes here.`),
      el(".buttons",
        keys.p && button(`See the ${passed.length} that you skipped`, "P", keys.p),
        keys.h && button("Help with the rest", "H", keys.h),
        this.undoable.length > 0 && button("Undo", "U", () => this.undo()),
        button("Overview", "Enter", keys.Enter, "primary")));
    return { panes: [finished], keys };
  }
}
