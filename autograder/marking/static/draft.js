// One question's mark while a marker works on it. Nothing here is saved until they move on.

import { points, readNumber } from "./words.js";

export class Draft {
  constructor(question) {
    const mark = question.mark;
    this.question = question;
    this.saved = {
      items: mark?.items.map((item) => item.id) ?? [],
      typed: mark?.is_typed ? String(mark.score) : "",
      comment: mark?.comment ?? "",
      waits: question.waits,
      isMine: false,
    };
    this.revert();
  }

  revert() {
    ({ items: this.items, typed: this.typed, comment: this.comment } = this.saved);
    this.confirmed = false;
  }

  get isChanged() {
    const said = ({ items, typed, comment }) => JSON.stringify([items.toSorted(), typed.trim(), comment.trim()]);
    return this.confirmed || said(this) !== said(this.saved);
  }

  /** Whether the score on the screen is an old one, which nobody has confirmed or changed. */
  get isHeld() {
    return Boolean(this.question.mark?.held) && this.saved.waits && !this.confirmed;
  }

  toggle(item) {
    const others = this.items.filter((id) => id !== item.id);
    this.items = others.length < this.items.length ? others : [...others, item.id];
    if (item.points) this.typed = "";
  }

  giveNone(rubric) {
    this.#keepOnly(rubric, (item) => item.points <= 0 && this.items.includes(item.id));
    this.typed = "0";
  }

  giveAll(rubric) {
    this.#keepOnly(rubric, (item) => item.expected || (!item.points && this.items.includes(item.id)));
    this.typed = "";
    if (this.score(rubric) !== this.question.out_of) this.typed = String(this.question.out_of);
  }

  #keepOnly(rubric, wanted) {
    this.items = rubric.items.filter(wanted).map((item) => item.id);
  }

  /** What the desk will make of this draft: see Rubric.score. Null if there is no score yet. */
  score(rubric) {
    const { automatic, out_of } = this.question;
    if (this.typed.trim()) return this.fault ? null : readNumber(this.typed);
    const applied = rubric.items.filter((item) => this.items.includes(item.id));
    if (!applied.some((item) => item.points || automatic === null)) return automatic;
    let start = rubric.deducts ? out_of : 0;
    if (automatic !== null && !rubric.has_scheme) start = automatic;
    const sum = applied.reduce((total, item) => total + item.points, start);
    return +Math.min(Math.max(sum, 0), out_of).toFixed(6);
  }

  /** Why this cannot be saved, or "". */
  get fault() {
    const score = readNumber(this.typed);
    if (!this.typed.trim() || (score >= 0 && score <= this.question.out_of)) return "";
    return `${this.typed.trim()} is not a mark from 0 to ${points(this.question.out_of)}.`;
  }

  /** Take the draft as saved, and give what to send. */
  commit() {
    const { items, typed, comment, confirmed } = this;
    const hasScore = Boolean(typed.trim()) || items.length > 0;
    const waits = !hasScore && (this.question.automatic === null || (this.saved.waits && !confirmed));
    this.saved = { items, typed, comment, waits, isMine: true };
    this.confirmed = false;
    return this.decision({ items, comment, accepts: confirmed, score: typed.trim() ? readNumber(typed) : null });
  }

  decision(said) {
    const { pile, seen, version } = this.question;
    return { pile, seen, version, ...said };
  }
}
