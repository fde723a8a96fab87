// One question's mark while a marker works on it. Nothing here is saved until they move on.
// Its score is what the items come to, plus an adjustment: see Rubric.score.

import { points, readNumber } from "./words.js";

const rounded = (number) => +number.toFixed(6);

export class Draft {
  /** A review has no rubric in view, so there a score is `typed` outright. */
  constructor(question, isReview) {
    const { mark } = question;
    const adjustment = mark?.adjustment ?? null;
    this.question = question;
    this.saved = {
      items: mark?.items.map((item) => item.id) ?? [],
      adjustment: isReview ? null : adjustment,
      typed: isReview && adjustment !== null ? String(mark.score_if_kept) : "",
      comment: mark?.comment ?? "",
      waits: question.waits,
      isMine: false,
    };
    this.revert();
  }

  revert() {
    ({ items: this.items, adjustment: this.adjustment, typed: this.typed, comment: this.comment } = this.saved);
    this.confirmed = false;
    this.misread = ""; // why what is in a box is no number for it
  }

  get isChanged() {
    const said = ({ items, adjustment, typed, comment }) => JSON.stringify([items.toSorted(), adjustment, typed.trim(), comment.trim()]);
    return this.confirmed || Boolean(this.misread) || said(this) !== said(this.saved);
  }

  /** Whether nothing but comments was touched. */
  keepsScore(rubric) {
    const said = (each) => JSON.stringify([scoring(rubric, each.items), each.adjustment, each.typed.trim()]);
    return !this.confirmed && said(this) === said(this.saved);
  }

  /** Whether the score on the screen is an old one, which nobody has confirmed or changed. */
  isHeld(rubric) {
    return Boolean(this.question.mark?.held) && this.saved.waits && this.keepsScore(rubric);
  }

  toggle(item) {
    const others = this.items.filter((id) => id !== item.id);
    this.items = others.length < this.items.length ? others : [...others, item.id];
  }

  giveNone(rubric) {
    this.#keepOnly(rubric, (item) => item.points <= 0 && this.items.includes(item.id));
    this.#give(rubric, 0);
  }

  giveAll(rubric) {
    this.#keepOnly(rubric, (item) => item.expected || (!item.points && this.items.includes(item.id)));
    this.#give(rubric, this.question.out_of);
  }

  /** Take the automatic score, or another answer's mark. A comment stays, unless it came with a held mark. */
  take(mark) {
    const { items = [], adjustment = null } = mark ?? {};
    const isOutdated = this.question.mark?.held && this.comment === this.saved.comment;
    const comment = (!isOutdated && this.comment) || (mark?.comment ?? "");
    Object.assign(this, { items: items.map((item) => item.id), adjustment, comment, misread: "", confirmed: true });
  }

  typeScore(rubric, text) {
    this.misread = this.#whyNoScore(text);
    if (!text.trim()) this.adjustment = null;
    else if (!this.misread) this.#give(rubric, readNumber(text));
  }

  typeAdjustment(text) {
    const number = text.trim() ? readNumber(text) : null;
    const most = points(this.question.out_of);
    this.misread = Math.abs(number) <= this.question.out_of ? "" : `An adjustment is a number from −${most} to ${most}.`;
    if (!this.misread) this.adjustment = number;
  }

  /** A score without items stays as it is when the rubric's starting point changes. */
  rebase(before, after) {
    for (const each of [this, this.saved]) {
      if (each.adjustment === null || scoring(before, each.items).length || scoring(after, each.items).length) continue;
      each.adjustment = rounded(each.adjustment + this.#start(before) - this.#start(after));
    }
  }

  #keepOnly(rubric, wanted) {
    this.items = rubric.items.filter(wanted).map((item) => item.id);
  }

  #give(rubric, score) {
    this.misread = "";
    this.adjustment = null;
    if (this.given(rubric) !== score) this.adjustment = rounded(score - this.subtotal(rubric));
    if (this.saved.waits && this.question.mark?.held) this.confirmed = true;
  }

  #start(rubric) {
    const { automatic, out_of } = this.question;
    if (automatic !== null && !rubric.has_scheme) return automatic;
    return rubric.deducts ? out_of : 0;
  }

  subtotal(rubric) {
    const applied = rubric.items.filter((item) => this.items.includes(item.id));
    return applied.reduce((total, item) => total + item.points, this.#start(rubric));
  }

  /** The marker's own score. Null if they have given none: a comment never sets one. */
  given(rubric) {
    if (this.adjustment === null && !scoring(rubric, this.items).length) return null;
    return rounded(Math.min(Math.max(this.subtotal(rubric) + this.adjustment, 0), this.question.out_of));
  }

  score(rubric) {
    return this.given(rubric) ?? this.question.automatic;
  }

  /** Why this cannot be saved, or "". */
  get fault() {
    return this.misread || this.#whyNoScore(this.typed);
  }

  #whyNoScore(text) {
    const score = readNumber(text);
    if (!text.trim() || (score >= 0 && score <= this.question.out_of)) return "";
    return `${text.trim()} is not a mark from 0 to ${points(this.question.out_of)}.`;
  }

  /** Take the draft as saved, and give what to send. */
  commit(rubric) {
    const { items, adjustment, typed, comment, confirmed } = this;
    const keeps_score = this.keepsScore(rubric);
    const score = typed.trim() ? readNumber(typed) : null;
    const on_screen = rubric ? this.given(rubric) : null;
    const hasScore = (score ?? on_screen) !== null || (!rubric && items.length > 0);
    let waits = !hasScore && (this.question.automatic === null || (this.saved.waits && !confirmed));
    if (keeps_score) waits = this.saved.waits;
    this.saved = { items, adjustment, typed, comment, waits, isMine: true };
    this.confirmed = false;
    return this.decision({ items, adjustment, score, on_screen, comment, keeps_score, accepts: confirmed });
  }

  decision(said) {
    const { pile, seen, version } = this.question;
    return { pile, seen, version, ...said };
  }
}

/** Those of these items that have points. */
function scoring(rubric, ids) {
  return (rubric?.items ?? []).filter((item) => item.points && ids.includes(item.id)).map((item) => item.id);
}
