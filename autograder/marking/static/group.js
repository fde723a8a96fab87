// A group of answers: its distinct texts, who is in it, and which of them the marker has seen.

import { names } from "./answer.js";
import { el, folded, label, rich } from "./dom.js";
import { count } from "./words.js";

/** Who is to get the mark. Texts and students are both named by strings. */
export class Members {
  constructor(answer, alone) {
    this.answer = answer;
    this.texts = answer.texts ?? [];
    this.isMarked = Boolean(answer.questions[0]?.mark) && !answer.questions[0].waits;
    this.unseen = new Set(this.isMarked ? [] : this.texts.slice(1).map(({ text }) => text));
    this.saved = { alone, out: new Set() };
    this.revert();
  }

  revert() {
    this.alone = this.saved.alone;
    this.out = new Set(this.saved.out);
  }

  /** Whether there is a mark that someone is to get or lose. */
  get isChanged() {
    const said = ({ alone, out }) => JSON.stringify([alone, [...out].sort()]);
    return this.isMarked && said(this) !== said(this.saved);
  }

  get size() {
    if (this.alone) return 1;
    const inside = this.texts.filter(({ text }) => !this.out.has(text) && !this.unseen.has(text));
    return inside.reduce((sum, each) => sum + each.count - each.students.filter((student) => this.out.has(student)).length, 0);
  }

  toggle(name) {
    if (!this.out.delete(name)) this.out.add(name);
  }

  /** Take the members as saved, and give them as the desk wants them. What was not seen stays out. */
  commit() {
    const before = this.saved.out;
    this.out = new Set([...this.out, ...this.unseen]);
    this.unseen.clear();
    this.saved = { alone: this.alone, out: new Set(this.out) };
    this.isMarked = true;
    if (this.alone || !this.answer.group) return {};
    return {
      group: this.answer.group,
      texts: this.texts.map(({ text }) => text).filter((text) => !this.out.has(text)),
      without: this.texts.flatMap(({ students }) => students).filter((student) => this.out.has(student)),
      removed: [...this.out].filter((name) => !before.has(name)),
    };
  }

  /** Go back to an earlier `saved`, and give what to send with the undo. */
  restore({ saved, isMarked }, sent) {
    const { alone, out } = saved;
    Object.assign(this, { alone, out: new Set(out) });
    const members = isMarked ? this.commit() : sent;
    if (!isMarked) this.unseen = new Set(this.texts.slice(1).map(({ text }) => text));
    Object.assign(this, { saved, isMarked });
    return members;
  }
}

/** The part of the answer's pane that shows the rest of its group. */
export function groupView(members, onChange) {
  const { answer, texts } = members;
  const boxes = new Map();
  function choice(name, text) {
    boxes.set(name, el("input", { type: "checkbox", onchange: () => onChange(members.toggle(name)) }));
    return el("label.choice", boxes.get(name), text);
  }

  function students(each) {
    const listed = each.students.filter((student) => student !== answer.student);
    const title = each === texts[0] ? `${count(each.count - 1, "other")} with this very text` : "Its students";
    return each.count > 1 && folded(title, el(".choices",
      listed.map((student, index) => choice(student, names.shown ? student : `Student ${index + 1}`)),
      each.count > each.students.length && el("span.soft", "and more: find them with /")));
  }

  const others = texts.slice(1).map((each, index) => el(".member",
    choice(each.text, `Text ${index + 2} of ${texts.length}, by ${count(each.count, "student")}`),
    rich(".work", each.html),
    each.context && each.context !== answer.context && rich(".work", each.context),
    students(each)));
  const element = el(".group", texts.length > 0 && students(texts[0]), others.length > 0 && [label("Others in this group"), others]);

  /** A text counts as seen once its end has been in the window. */
  function update() {
    element.hidden = members.alone;
    for (const [name, box] of boxes) box.checked = !members.out.has(name);
    others.forEach((other, index) => {
      const { text } = texts[index + 1];
      other.classList.toggle("out", members.out.has(text));
      const { bottom, height } = other.getBoundingClientRect();
      if (height && bottom <= innerHeight + 16) members.unseen.delete(text);
    });
  }

  function focusNext() {
    const stops = [...element.querySelectorAll(":scope > details > summary, .member > label > input")];
    const stop = stops[(stops.indexOf(document.activeElement) + 1) % stops.length];
    stop?.focus({ focusVisible: true });
    stop?.closest(".member")?.scrollIntoView({ block: "nearest" });
    onChange();
  }
  return { element, update, focusNext };
}
