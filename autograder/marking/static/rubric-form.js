// The pane in which one answer is marked: its score, the rubric and the comment.

import { answerPane, pane, signature } from "./answer.js";
import { markdownBox } from "./comment.js";
import { button, el, fill, kbd, rich } from "./dom.js";
import { itemKey } from "./keys.js";
import { editItem, editRubric } from "./rubric-editor.js";
import { points, signed } from "./words.js";

/** `screen` is the marking screen, and `card` the answer on it with its draft. */
export function rubricForm(screen, card) {
  const { answer, drafts: [draft] } = card;
  const { question } = screen;
  const { out_of, mark } = draft.question;
  const isGroup = answer.alike > 1 && !answer.unit.startsWith("student");
  const change = (action) => () => {
    action(question.rubric);
    screen.update();
  };

  const score = el("input.score", {
    inputMode: "decimal", autocomplete: "off", "aria-label": "Score",
    oninput: change(() => (draft.typed = score.value)),
    onfocus: () => score.select(),
  });
  const comment = markdownBox(question.pile, { placeholder: "Comment, with $maths$", "aria-label": "Comment" }, (text) => {
    draft.comment = text;
    screen.update();
  });
  const [state, fault, list, group] = [el(".state"), el("p.fault", { role: "alert" }), el(".items"), el("")];
  const keep = button("Keep for reuse", "K", keepComment, "link");
  let listed = null;

  function added(rubric, id) {
    screen.takeRubric(rubric);
    if (!draft.items.includes(id)) draft.toggle(rubric.items.find((item) => item.id === id));
    screen.update();
  }

  function keepComment() {
    editItem(question, question.rubric, { id: 0, text: draft.comment }, (rubric, id) => {
      draft.comment = "";
      added(rubric, id);
    });
  }

  function accept() {
    draft.confirmed = draft.saved.waits && draft.score(question.rubric) !== null;
    if (draft.confirmed) screen.next();
  }

  const keys = {
    0: change((rubric) => draft.giveNone(rubric)),
    f: change((rubric) => draft.giveAll(rubric)),
    s: () => score.focus(),
    c: () => comment.input.focus(),
    k: keepComment,
    i: () => editItem(question, question.rubric, { id: 0, text: "" }, added),
    e: () => editRubric(question, (rubric) => screen.takeRubric(rubric)),
    o: change(() => (card.alone = isGroup && !card.alone)),
    a: accept,
  };

  function listItems() {
    listed = question.rubric;
    for (let index = 0; index < 18; index++) delete keys[itemKey(index)];
    fill(list, listed.items.map((item, index) => {
      const toggle = change(() => draft.toggle(item));
      keys[itemKey(index)] = toggle;
      return el(item.points < 0 ? "label.item.deduction" : "label.item",
        el("input", { type: "checkbox", onchange: toggle }), kbd(itemKey(index)),
        el(".text", rich("", item.html), item.note && rich(".note", item.note_html)),
        el("span.points", item.points !== 0 && signed(item.points)));
    }));
  }

  function update() {
    if (listed !== question.rubric) listItems();
    list.querySelectorAll("input").forEach((box, index) => {
      box.checked = draft.items.includes(listed.items[index].id);
    });
    const total = draft.score(listed);
    if (score.value !== draft.typed) score.value = draft.typed;
    score.placeholder = points(total);
    score.classList.toggle("given", total !== null && !(draft.isHeld && !draft.isChanged));
    comment.set(draft.comment);
    keep.hidden = !draft.comment.trim();
    fill(fault, draft.fault);
    fill(state, stateText(draft, total));
    fill(group,
      draft.isHeld && el(".notice.warn",
        `The mark of ${points(mark.score ?? mark.extra)} by ${mark.marker} ${mark.held}. Change it, or `,
        button("keep it", "A", accept, "link")),
      isGroup && el(".notice.plain",
        card.alone ? "This mark is for this student only. " : `One mark for all ${answer.alike}, and for any that come later. `,
        button(card.alone ? "Mark all" : "Only this one", "O", keys.o, "link")));
  }

  const form = pane("marks", "The mark",
    el(".score-line", score, el("span.out-of", `/ ${points(out_of)}`, mark?.extra && ` ${signed(mark.extra)} extra`), state,
      el("span.gap"), button("None", "0", keys[0]), button("Full", "F", keys.f)),
    fault,
    el(".scrolls",
      group, list,
      el(".buttons.small", button("Add an item", "I", keys.i), button("Edit", "E", keys.e), el("span.gap"), keep),
      question.advice && rich(".advice", question.advice)),
    el(".comment", comment.element, kbd("C")),
    screen.footer());
  form.tabIndex = -1;
  return { panes: [screen.asked, answerPane(answer, screen), form], keys, update, check: () => draft.fault };
}

function stateText(draft, total) {
  const { mark } = draft.question;
  if (draft.isChanged) return "";
  if (draft.isHeld) return "Held";
  if (draft.saved.waits) return total === null ? "Not marked" : "In doubt";
  if (draft.saved.isMine) return "Marked by you";
  return mark ? signature(mark) : "Automatic";
}
