// The two reading panes: what was asked, and what the student made of it.

import { ask, fileAddress } from "./api.js";
import { button, dialog, el, fill, folded, label, reachable, rich, toast } from "./dom.js";
import { count, points, when, who } from "./words.js";

export const names = { shown: false };

export const pane = (style, title, ...children) =>
  el(`section.pane.${style}`, { tabIndex: 0, "aria-label": title }, children);

export function questionPane(question) {
  return el(".asked.halves",
    pane("prompt", "The question",
      question.new_scheme && el(".notice.warn",
        el("b", "The scheme in source/ has changed since marking began. "),
        "Edit the items to match it:", rich(".prose", question.new_scheme)),
      label("Question"), rich(".prose", question.prompt),
      question.test && [label("Test"), rich("", question.test)]),
    question.model && pane("model", "The model answer", label("Model answer"), rich(".prose", question.model)));
}

export function answerPane(answer, actions, group) {
  const [question] = answer.questions;
  return pane("answer", "The student's answer",
    heading(answer, actions),
    answer.causes.length > 0 && el(".notice.warn", el("b", "In review. "), rich("span", answer.causes.join(" "))),
    answer.downloads && el(".notice.warn", "An output cannot be shown here. To see it in Jupyter, download ",
      answer.downloads.map((name) => [el("a", { href: fileAddress(answer.student, name), download: "" }, name), " "])),
    question.changes && [label("What changed since it was marked"), rich(".changes", question.changes), label("The answer now")],
    question.is_blank ? el("p.empty", "Left blank.") : rich(".work.main", question.html),
    !question.html && el("p.empty", "The notebook could not be read. What was handed in is below."),
    findings(question),
    answer.context && [label("Their output"), rich(".work", answer.context)],
    answer.files.length > 0 && [label("Their files"), files(answer, isGlance)],
    group);
}

export function heading(answer, actions) {
  return el(".answer-head",
    el("h1", names.shown ? who(answer) : "Name hidden"),
    answer.alike > 1 && el("span.chip", groupName(answer)),
    el("span.gap"),
    button(names.shown ? "Hide names" : "Names", "W", actions.toggleNames),
    button("Notebook", "N", actions.notebook));
}

function groupName({ unit, alike }) {
  if (unit.startsWith("student")) return `a team of ${alike}`;
  if (unit.startsWith("behaviour")) return `${alike} behave alike`;
  return count(alike, `${unit.split(" ")[0]} answer`);
}

export function findings(question) {
  if (question.automatic === null || !question.findings.length) return null;
  return el(".notice.plain",
    el("b", `The test gave ${points(question.automatic)} of ${points(question.out_of)}.`),
    question.findings.map(({ html, example }) => [rich("p", html), example && reachable(el("pre", example))]));
}

const isGlance = (size, html) => size < 5000 || html.startsWith("<img");

export function files({ student, files }, isOpen) {
  return files.map(({ name, size, html }) => {
    const download = el("a", { href: fileAddress(student, name), download: "", "aria-label": `Download ${name}` }, "Download");
    const title = [el("code", name), el("span.soft", ` ${Math.ceil(size / 1000)} kB`)];
    return el(".handed-in", html ? folded(title, rich(".work.file", html), isOpen(size, html)) : el("p", title), download);
  });
}

export const signature = (mark) => `${mark.marker}, ${when(mark.time)}`;

export async function showNotebook(answer) {
  const body = el(".notebook.work", { tabIndex: 0, autofocus: true, role: "region", "aria-label": "Cells" }, el("p.empty", "Loading…"));
  const box = dialog("wide", "The whole notebook",
    el(".dialog-head", el("h1", "The whole notebook"), button("Close", "Esc", () => box.close())), body);
  box.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "n") return;
    event.preventDefault();
    box.close();
  });
  try {
    const view = await ask("notebook", { student: answer.student });
    fill(body,
      label("Handed in"), files({ student: answer.student, files: view.files }, () => false),
      view.notebooks.map(({ name, html }) => [label(name), html ? rich("", html) : el("p.empty", "It could not be read.")]));
  } catch (error) {
    box.close();
    return toast(error.message);
  }
  const gradeId = answer.questions[0]?.pile.split("/").slice(1).join("/");
  const own = [...body.querySelectorAll(".cell")].find((cell) => cell.dataset.id === gradeId);
  own?.classList.add("current");
  own?.scrollIntoView({ block: "center" });
}
