// Adding a rubric's items, and changing them after saying how many answers that will reach.

import { ask } from "./api.js";
import { markdownBox } from "./comment.js";
import { button, dialog, el, fill, kbd, rich } from "./dom.js";
import { itemKey } from "./keys.js";
import { outbox } from "./outbox.js";
import { count, points, readNumber, signed } from "./words.js";

/** `onChange` is given the new rubric, and the id of the item. */
export function editItem(question, rubric, item, onChange) {
  const { pile, out_of } = question;
  const text = markdownBox(pile, { value: item.text, autofocus: true, "aria-label": "What the student reads" });
  const amount = el("input.amount", { value: item.id ? String(+item.points.toFixed(6)) : "", placeholder: "0", "aria-label": "Points" });
  const note = el("input", { value: item.note ?? "", "aria-label": "Note for markers" });
  const fault = el("p.fault", { role: "alert" });
  const reached = item.id ? item.applied + item.missed : 0;
  let isRemoving = false;

  function save() {
    const value = amount.value.trim() ? readNumber(amount.value) : 0;
    if (!(Math.abs(value) <= out_of)) return fill(fault, `Give points from −${points(out_of)} to ${points(out_of)}.`);
    send({ item: { id: item.id, text: text.input.value, points: value, note: note.value } });
  }

  function remove() {
    if (isRemoving || !reached) return send({ item: { id: item.id, text: "", points: 0 }, remove: true });
    isRemoving = true;
    fill(fault, `This takes it off ${count(reached, "answer")}. One with no other item is unmarked again. Press Remove again to do it.`);
  }

  async function send(change) {
    if (await revise(box, fault, { pile, version: rubric.version, ...change }, onChange)) box.close();
  }

  const title = item.id ? "Change an item" : "Add an item";
  const hint = rubric.deducts || question.is_test ? "Start with − to take points off." : "A number below 0 takes points off.";
  const box = dialog("form", title,
    el(".dialog-head", el("h1", title)),
    el("label", "What the student reads", text.element),
    el("label", "Points", el(".beside", amount, el("span.soft", `${hint} With 0, it is a comment to use again.`))),
    el("label", "Note for markers", note),
    reached > 0 && el(".notice.warn", reach(item)),
    fault,
    el(".buttons",
      button(reached ? `Change ${count(reached, "answer")}` : item.id ? "Change" : "Add and apply", "Enter", save, "primary"),
      button("Cancel", "Esc", () => box.close()),
      el("span.gap"),
      item.id > 0 && button("Remove", "", remove, "quiet.danger")));
  text.input.setSelectionRange(item.text.length, item.text.length);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.matches("button")) return;
    event.preventDefault();
    if (!event.repeat) save();
  });
}

function reach({ applied, missed }) {
  const have = `${count(applied, "answer")} ${applied === 1 ? "has" : "have"} this item, and will get its new points and words.`;
  return missed ? `${have} ${missed} missed it, and will show the new words.` : have;
}

async function revise(box, fault, revision, onChange) {
  if (box.classList.contains("busy")) return false;
  box.classList.add("busy");
  try {
    const { rubric, item } = await ask("revise", revision);
    onChange(rubric, item);
    return true;
  } catch (error) {
    fill(fault, error.message);
    return false;
  } finally {
    box.classList.remove("busy");
  }
}

/** The list of items, with today's counts, from which a number key picks one to change. */
export function editRubric(question, onChange) {
  const [body, fault] = [el("", el("p.empty", "Counting…")), el("p.fault", { role: "alert" })];
  // It opens at once, so that a number typed straight after E cannot mark the answer behind it.
  const box = dialog("form", "Change the rubric",
    el(".dialog-head", el("h1", "Change the rubric"), button("Close", "Esc", () => box.close())), body, fault);
  let rubric;

  function pick(item) {
    box.close();
    editItem(question, rubric, item, onChange);
  }

  async function switchStart() {
    const revision = { pile: question.pile, version: rubric.version, deducts: !rubric.deducts };
    if (await revise(box, fault, revision, onChange)) box.close();
  }

  async function load() {
    await outbox.emptied();
    ({ rubric } = await ask("question", { pile: question.pile }));
    const [start, other] = rubric.deducts ? ["full marks", "0"] : ["0", "full marks"];
    const rescored = rubric.marked ? `, and rescore ${count(rubric.marked, "answer")}` : "";
    fill(body,
      el(".items", rubric.items.map((item, index) =>
        el("button.item", { type: "button", onclick: () => pick(item) },
          kbd(index < 9 ? itemKey(index) : ""), rich(".text", item.html),
          el("span.soft", count(item.applied, "answer")), el("span.points", item.points !== 0 && signed(item.points))))),
      !rubric.items.length && el("p.empty", "It has no items yet."),
      (!question.is_test || rubric.has_scheme) &&
        el("p.soft", `An answer starts from ${start}. `, button(`Start from ${other}${rescored}`, "", switchStart, "link")));
  }

  const loaded = load().catch((error) => fill(fault, error.message));
  box.addEventListener("keydown", async (event) => {
    if (!/^[1-9]$/.test(event.key)) return;
    event.preventDefault();
    await loaded;
    const item = rubric?.items[event.key - 1];
    if (item && box.open) pick(item);
  });
}
