// A review: its cause, what was handed in, and the scores to accept or override.

import { files, findings, heading, pane } from "./answer.js";
import { markdownBox } from "./comment.js";
import { button, el, fill, kbd, label, rich } from "./dom.js";
import { points } from "./words.js";

export function reviewForm(screen, { answer, drafts }) {
  const fault = el("p.fault", { role: "alert" });
  const isScored = (draft) => draft.typed.trim() || draft.items.length > 0 || draft.question.automatic !== null;
  const inputs = drafts.map((draft) => {
    const { automatic, mark, title } = draft.question;
    return el("input.amount", {
      inputMode: "decimal", autocomplete: "off", placeholder: points(mark?.score_if_kept ?? automatic),
      "aria-label": `Score for ${rich("", title).textContent}`,
      oninput: ({ target }) => {
        draft.typed = target.value;
        screen.update();
      },
    });
  });
  const [first] = drafts;
  const comment = markdownBox("", { placeholder: "Comment for the student", "aria-label": "Comment" }, (text) => {
    first.comment = text;
    screen.update();
  });

  /** Once anything is typed, the scores that were left alone are accepted with it. */
  function check(accepting = drafts.some((draft) => draft.isChanged)) {
    if (!accepting) return "";
    const problem = drafts.find((draft) => draft.fault)?.fault ??
      (drafts.every(isScored) ? "" : "Some questions have no score. Type one for each, or press 0 to give them none.");
    fill(fault, problem);
    if (!problem) for (const draft of drafts) draft.confirmed = draft.saved.waits;
    return problem;
  }

  const keys = {
    a: () => check(true) || screen.next(),
    s: () => inputs[0]?.focus(),
    c: () => comment.input.focus(),
    0: () => {
      for (const draft of drafts) if (!isScored(draft)) draft.typed = "0";
      screen.update();
    },
  };

  function update() {
    drafts.forEach((draft, index) => {
      if (inputs[index].value !== draft.typed) inputs[index].value = draft.typed;
    });
    comment.set(first?.comment ?? "");
    fill(fault, drafts.find((draft) => draft.fault)?.fault);
  }

  const why = pane("asked", "The cause",
    label("Why it is here"), answer.causes.map((cause) => rich(".notice.warn", cause)),
    answer.notes.length > 0 && [label("The grader's notes"), el("ul.prose", answer.notes.map((note) => rich("li", note)))],
    el("p.soft", "To mend the submission instead, edit it in submitted/ and run mle-course grade again."));
  const readable = drafts.map((draft) => draft.question).filter((question) => question.html);
  const work = pane("answer", "What was handed in",
    heading(answer, screen),
    readable.map((question) => [rich("h2.question", question.title), rich(".work", question.html), findings(question)]),
    label("Handed in"), answer.files.length ? files(answer, () => !readable.length) : el("p.empty", "No file."));
  const isSettled = drafts.every((draft) => !draft.saved.waits);
  const form = pane("marks", "The scores",
    el(".score-line", el("h2.question", isSettled ? "Settled" : "Scores in doubt"), el("span.gap"),
      button("Override", "S", keys.s), !isSettled && button("Accept", "A", keys.a, "quiet.strong")),
    fault,
    !drafts.every(isScored) && el(".buttons.small", button("Give 0 where there is no score", "0", keys[0])),
    el(".scrolls",
      drafts.map((draft, index) => el("label.doubt",
        rich("span.text", draft.question.title), inputs[index], el("span.soft", `/ ${points(draft.question.out_of)}`)))),
    first && el(".comment", comment.element, kbd("C")),
    screen.footer());
  form.tabIndex = -1;
  return { panes: [why, work, form], keys, update, check };
}
