// Finding one student, and their total with every mark that they were ever given.

import { ask, place } from "./api.js";
import { signature } from "./answer.js";
import { button, dialog, el, fill, rich } from "./dom.js";
import { rowKeys } from "./keys.js";
import { outbox } from "./outbox.js";
import { count, points, signed, when, who } from "./words.js";

export function findStudent() {
  const input = el("input", { type: "text", placeholder: "A name or an id", autofocus: true, "aria-label": "Find a student" });
  const results = el("ul.rows");
  const box = dialog("form.top", "Find a student", input, results);
  let searched;

  async function search() {
    const text = input.value;
    const { found, total, fault } = await ask("search", { text }).catch((error) => ({ found: [], fault: error.message }));
    if (input.value !== text) return;
    fill(results,
      found.map((each) => el("li", el("a.row", { href: place("student", { student: each.student }), onclick: () => box.close() }, who(each)))),
      !found.length && el("li.empty", fault ?? "No graded submission is under that name."),
      total > found.length && el("li.empty", `and ${total - found.length} more`));
  }

  input.addEventListener("input", () => (searched = search()));
  box.addEventListener("keydown", async (event) => {
    const move = rowKeys(results)[event.key];
    const isChoice = event.key === "Enter" && event.target === input;
    if (!move && !isChoice) return;
    event.preventDefault();
    if (move) return move();
    await searched;
    results.querySelector("a")?.click();
  });
}

export async function studentScreen({ student }) {
  const element = el("");
  const focus = () => (element.querySelector(".primary") ?? element.querySelector("a.row"))?.focus({ focusVisible: true });
  let view = await ask("student", { student });
  let taken = []; // the questions whose new scores were just taken, as they were before

  async function save(decisions) {
    outbox.post(decisions[0].pile, { student, decisions });
    await outbox.emptied();
    view = await ask("student", { student });
    draw();
    focus();
  }

  const toTake = () => view.questions.filter((each) => each.held && each.automatic !== null && !each.is_doubted);
  const keys = {
    ...rowKeys(element),
    t: () => {
      if (!toTake().length || outbox.waiting.length) return;
      taken = toTake();
      save(taken.map(({ pile, seen, version }) => ({ pile, seen, version, accepts: true })));
    },
    u: () => {
      if (!taken.length || outbox.waiting.length) return;
      const versionNow = (pile) => view.questions.find((each) => each.pile === pile).version;
      save(taken.splice(0).map(({ pile, seen, version }) => ({ pile, seen, version: versionNow(pile), restore: version })));
    },
  };

  function draw() {
    const waiting = view.questions.filter((each) => each.waits);
    const steps = (waiting.length ? waiting : view.questions).map(({ pile }) => pile);
    const step = () => (location.hash = place("mark", { pile: steps[0], student, alone: 1, steps: JSON.stringify(steps) }));
    keys.s = step;
    fill(element, studentPage(view, el(".buttons",
      waiting.length
        ? button(`Step through the ${count(waiting.length, "question")} waiting`, "Enter", step, "primary")
        : button("Step through all questions", "S", step, "quiet.strong"),
      toTake().length > 0 && button(`Take the ${count(toTake().length, "new automatic score")}`, "T", keys.t, "quiet.strong"),
      taken.length > 0 && button("Undo", "U", keys.u))));
  }

  draw();
  return { element, crumb: el("span", who(view)), keys, open: focus };
}

function studentPage(view, actions) {
  const { student } = view;
  return el(".page",
    el(".student-head",
      el("", el("h1", view.name || view.student), view.name && el("p.soft", view.student)),
      el("p.total", el("b", points(view.total ?? view.score)), ` / ${points(view.out_of)}`,
        el("small", view.total === null ? "so far, before any lateness" : view.total === view.score ? "final" : `final, from ${points(view.score)}`))),
    view.late && el(".notice.plain", view.late),
    view.cause && el(".notice.warn", rich("span", view.cause), " ",
      view.in_review && el("a", { href: place("mark", { pile: "reviews", student }) }, "Open the review")),
    actions,
    el("ul.rows", view.questions.map((question) => questionRow(student, question))));
}

function questionRow(student, question) {
  let state = question.history.length ? "" : "automatic";
  if (question.waits) state = question.held ? "held" : "waits for a person";
  if (question.held && question.automatic !== null) state = `held; the automatic score is now ${points(question.automatic)}`;
  return el("li",
    el("a.row.scored", { href: place("mark", { pile: question.pile, student, alone: 1 }) },
      rich("span.text", question.title), el(question.waits ? "span.chip.warn" : "span.soft", state),
      el("b.points", points(question.score)), el("span.soft", `/ ${points(question.out_of)}`)),
    question.history.length > 0 && el("ol.history", question.history.map((mark) => historyRow(question, mark))));
}

function historyRow(question, mark) {
  const isEmpty = mark.score === null && !mark.accepts && !mark.comment && !mark.items.length && !mark.extra;
  const facts = [
    mark.revised_by ? `${mark.marker}, revised by ${mark.revised_by}, ${when(mark.time)}` : signature(mark),
    isEmpty && "taken back",
    mark.accepts && "accepted the automatic score",
    mark.score !== null && question.automatic !== null && !mark.earlier_answer && `in place of ${points(question.automatic)}`,
    mark.extra && `${signed(mark.extra)} extra`,
    mark.by_group && "with any answers like it",
    mark.earlier_answer && "for an earlier answer",
  ];
  return el(mark.in_force ? "li" : "li.superseded",
    el("b.points", mark.score !== null && points(mark.score)),
    el("", el(".soft", facts.filter(Boolean).join(" · ")),
      mark.items.map((item) => el(".reason", el("span.points", item.points !== 0 && signed(item.points)), rich(".text", item.html))),
      mark.comment && rich("blockquote.prose", mark.comment_html)));
}
