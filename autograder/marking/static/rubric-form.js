// The pane in which one answer is marked: its score, the rubric and the comment.

import { answerPane, pane, questionPane, signature } from "./answer.js";
import { markdownBox } from "./comment.js";
import { button, el, fill, kbd, rich } from "./dom.js";
import { groupView } from "./group.js";
import { itemKey } from "./keys.js";
import { editItem, editRubric } from "./rubric-editor.js";
import { count, points, signed } from "./words.js";

/** `screen` is the marking screen, and `card` the answer on it with its draft. */
export function rubricForm(screen, card) {
  const { answer, members, drafts: [draft] } = card;
  const { question } = screen;
  const { out_of, automatic, mark, offer } = draft.question;
  const isGroup = answer.alike > 1 && Boolean(answer.group);
  const isOffered = () => offer && (draft.saved.waits || !draft.saved.isMine);
  const change = (action) => () => {
    action(question.rubric);
    screen.update();
  };

  const score = el("input.score", {
    inputMode: "decimal", autocomplete: "off", "aria-label": "Score",
    oninput: change((rubric) => draft.typeScore(rubric, score.value)),
    onfocus: () => score.select(),
    onblur: () => screen.form?.update === update && update(),
  });
  const adjustment = el("input.amount", {
    autocomplete: "off", placeholder: "none",
    oninput: change(() => draft.typeAdjustment(adjustment.value)),
    onfocus: () => adjustment.select(),
    onblur: score.onblur,
  });
  const group = groupView(members, () => screen.update());
  const comment = markdownBox(question.pile, { placeholder: "Comment, with $maths$", "aria-label": "Comment" }, (text) => {
    draft.comment = text;
    screen.update();
  });
  const [state, fault, list, notices] = [el(".state"), el("p.fault", { role: "alert" }), el(".items"), el(".notices")];
  const subtotal = el("span");
  const more = el("button.link.more", { type: "button", onclick: () => scrolls.scrollBy(0, 0.8 * scrolls.clientHeight) });
  const keep = button("Reuse", "K", keepComment, "link");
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
    if (isOffered() && !draft.isHeld(question.rubric)) draft.take(offer);
    else draft.confirmed = draft.saved.waits && draft.score(question.rubric) !== null;
    if (draft.confirmed) screen.next();
  }

  function takeAutomatic() {
    if (automatic === null) return;
    draft.take(null);
    screen.next();
  }

  const keys = {
    0: change((rubric) => draft.giveNone(rubric)),
    f: change((rubric) => draft.giveAll(rubric)),
    s: () => score.focus(),
    c: () => comment.input.focus(),
    k: keepComment,
    i: () => editItem(question, question.rubric, { id: 0, text: "" }, added),
    e: () => editRubric(question, (rubric) => screen.takeRubric(rubric)),
    j: () => adjustment.focus(),
    o: change(() => {
      if (isGroup) members.alone = !members.alone;
    }),
    g: group.focusNext,
    t: takeAutomatic,
    a: accept,
  };

  function listItems() {
    listed = question.rubric;
    for (let index = 0; index < 18; index++) delete keys[itemKey(index)];
    fill(list, listed.items.map((item, index) => {
      const toggle = change(() => {
        draft.toggle(item);
        list.children[index].scrollIntoView({ block: "nearest" });
      });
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
    for (const [box, text] of [[score, total === null ? "" : points(total)], [adjustment, draft.adjustment ? signed(draft.adjustment) : ""]]) {
      if (box !== document.activeElement && !draft.misread) box.value = text;
    }
    score.placeholder = points(automatic);
    score.classList.toggle("held", draft.isHeld(listed));
    fill(subtotal, draft.given(listed) !== null && `Subtotal: ${points(draft.subtotal(listed))}`);
    comment.set(draft.comment);
    keep.hidden = !draft.comment.trim();
    fill(fault, draft.fault);
    fill(state, stateText(draft, listed));
    group.update();
    // Filled only when the words change, so that a button among them keeps the focus.
    const fresh = el("", markNotice(), isGroup && groupNotice(), shortfallNotice());
    if (fresh.textContent !== notices.textContent) fill(notices, [...fresh.children]);
    showMore();
  }

  function markNotice() {
    const take = automatic !== null && [" ", button(`Take the automatic ${points(automatic)}`, "T", takeAutomatic, "link")];
    if (draft.isHeld(listed)) {
      const kept = draft.given(listed);
      return el(".notice.warn", `The mark of ${points(mark.score ?? mark.extra)} by ${mark.marker} ${mark.held}. `,
        button(kept === mark.score ? "Keep it" : `Keep it, as ${points(kept)}`, "A", accept, "link"), take);
    }
    if (!isOffered()) return null;
    return el(".notice.warn", `Others of its group got ${offer.score === null ? "a comment" : points(offer.score)} from ${offer.marker}. `,
      offer.comment && rich(".prose", offer.comment_html), button("Give the same", "A", accept, "link"), take);
  }

  function shortfallNotice() {
    if (listed.deducts || !listed.has_scheme) return null;
    const most = listed.items.reduce((total, item) => total + Math.max(item.points, 0), 0);
    if (most === 0 || most > out_of || points(most) === points(out_of)) return null;
    return el(".notice.warn", `All the items together give only ${points(most)} of ${points(out_of)}. `, button("Edit them", "E", keys.e, "link"));
  }

  function groupNotice() {
    if (members.alone) return el(".notice.plain", "This mark is for this student only. ", button("Mark all", "O", keys.o, "link"));
    const { size, unseen } = members;
    return el(".notice.plain",
      size === answer.alike ? `One mark for all ${size}. ` : `One mark for ${size} of ${answer.alike}. `,
      button(unseen.size ? `See ${count(unseen.size, "more text")}` : "Members", "G", keys.g, "link"), " ",
      button("Only this one", "O", keys.o, "link"));
  }

  function showMore() {
    const edge = scrolls.getBoundingClientRect().bottom + 8;
    const below = [...list.children].filter((item) => item.getBoundingClientRect().bottom > edge);
    more.hidden = !below.length;
    fill(more, `↓ ${count(below.length, "more item")}`);
  }

  const scrolls = el(".scrolls", { onscroll: showMore }, list, question.advice && rich(".advice", question.advice));
  const form = pane("marks", "The mark",
    el(".score-line", score, el("span.out-of", `/ ${points(out_of)}`, mark?.extra && ` ${signed(mark.extra)} extra`), state,
      el("span.gap"), button("None", "0", keys[0]), button("Full", "F", keys.f)),
    el(".adjustment.soft", subtotal, el("span.gap"), el("label", "Adjustment", adjustment), kbd("J")),
    fault, notices, scrolls,
    el(".buttons.small.rubric-tools", button("Add", "I", keys.i), button("Edit", "E", keys.e), el("span.gap"), keep, more),
    el(".comment", comment.element, kbd("C")),
    screen.footer());
  form.tabIndex = -1;
  const work = answerPane(answer, screen, group.element);
  const asked = answer.asked ? questionPane({ ...screen.question, ...answer.asked }) : screen.asked;
  return { panes: [asked, work, form], keys, update, check: () => draft.fault };
}

function stateText(draft, rubric) {
  const { mark } = draft.question;
  if (draft.isChanged) return "";
  if (draft.isHeld(rubric)) return "Held";
  if (draft.saved.waits) return draft.score(rubric) === null || draft.question.offer ? "Not marked" : "In doubt";
  if (draft.saved.isMine) return "Marked by you";
  return mark ? signature(mark) : "Automatic";
}
