// The overview of an assignment: what is left to do, who does it, and how each marker marks.

import { names } from "./answer.js";
import { ask, place, session } from "./api.js";
import { button, dialog, el, fill, label, meter, rich, toast } from "./dom.js";
import { rowKeys } from "./keys.js";
import { count, points } from "./words.js";

const REFRESH_MS = 5000;
const KINDS = {
  written: ["Marked by a person", ""],
  reviews: ["In review", "The grader doubts these scores. No total is given out until its review is settled."],
  "waiting code": ["Code that waits for a person", "Its test has changed since it was marked, or others of its group were given points."],
  code: ["Wrong code with no known mistake", "This is optional. One comment serves all who behave alike."],
};

export function assignmentsScreen() {
  const rows = session.assignments.map((assignment) =>
    el("li", el("a.row", { href: place("overview", { assignment }) }, assignment)));
  const element = el(".page", el("h1", "Assignments"), el("ul.rows", rows));
  return { element, keys: rowKeys(element), open: () => [...element.querySelectorAll("a.row")].at(-1)?.focus() };
}

export async function overviewScreen() {
  const element = el(".page");
  let view, timer;

  async function refresh() {
    const fresh = await ask("overview");
    if (JSON.stringify(fresh) === JSON.stringify(view)) return;
    const focused = element.contains(document.activeElement) && document.activeElement.dataset.focus;
    view = fresh;
    fill(element, page(view, refresh));
    [...element.querySelectorAll("[data-focus]")].find((each) => each.dataset.focus === focused)?.focus();
  }

  const chosen = () => view.piles.find(({ pile }) => pile === document.activeElement.closest("li")?.dataset.pile);
  await refresh();
  return {
    element,
    keys: {
      ...rowKeys(element),
      l: () => {
        if (chosen()) location.hash = place("list", { pile: chosen().pile });
      },
      s: () => chosen() && share(chosen(), view.markers, refresh),
    },
    open() {
      const isMine = ({ sharers }) => !sharers.length || sharers.includes(session.marker);
      const shown = Object.keys(KINDS).flatMap((kind) => view.piles.filter((pile) => pile.kind === kind));
      const first = shown.findIndex((pile) => pile.units && isMine(pile) && (pile.waiting || !view.held.length));
      element.querySelectorAll("a.row")[first < 0 ? 0 : view.held.length + first]?.focus();
      timer = setInterval(() => document.hidden || refresh().catch(() => {}), REFRESH_MS);
    },
    leave() {
      clearInterval(timer);
      return true;
    },
  };
}

function page(view, refresh) {
  const left = (kinds) => view.piles.filter(({ kind }) => kinds.includes(kind)).reduce((sum, pile) => sum + pile.waiting, 0);
  const [answers, reviews] = [left(["written", "waiting code"]), left(["reviews"])];
  const todo = [answers && `${count(answers, "answer")} to mark`, reviews && count(reviews, "review"), view.resubmitted && count(view.resubmitted, "resubmission")].filter(Boolean);
  return [
    rich("h1", view.title),
    el("p.soft", [count(view.students, "submission"), ...(todo.length ? todo : ["all marked. Next: mle-course feedback"])].join(" · ")),
    view.held.length > 0 && [
      label("Resubmitted after marking"),
      el("p.soft", "Their old marks are held, and their totals wait. Open a student to settle them all."),
      el("ul.rows", view.held.map(([student, marks], index) => el("li",
        el("a.row", { href: place("student", { student }), "data-focus": `held ${student}` },
          el("b.text", names.shown ? student : `Resubmission ${index + 1}`), el("span.soft", count(marks, "held mark")))))),
    ],
    Object.entries(KINDS).map(([kind, [title, explanation]]) => {
      const piles = view.piles.filter((pile) => pile.kind === kind);
      return piles.length > 0 && [
        label(title), explanation && el("p.soft", explanation),
        el("ul.rows", piles.map((pile) => row(pile, view.markers, refresh))),
      ];
    }),
  ];
}

function row(pile, markers, refresh) {
  const done = pile.total - pile.left;
  const facts = [
    pile.kind.endsWith("code") && pile.units > 0 && `${count(pile.left, "answer")} in ${count(pile.units, "group")}`,
    pile.kind === "waiting code" && `${pile.waiting} must be marked`,
    pile.blank > 0 && `${pile.blank} blank, given 0`,
    pile.present.length > 0 && `marking now: ${pile.present.join(", ")}`,
  ].filter(Boolean);
  const sharing = button(pile.sharers.join(", ") || "Anyone", "S", () => share(pile, markers, refresh));
  sharing.dataset.focus = `share ${pile.pile}`;
  return el("li.pile", { "data-pile": pile.pile },
    el(".name",
      el("a.row", { href: place("mark", { pile: pile.pile }), "data-focus": pile.pile }, rich("span", pile.title)),
      facts.length > 0 && el(".soft", facts.join(" · "))),
    el(".done", meter(done, pile.total), el("span", `${done} of ${pile.total}`)),
    el(".buttons.small",
      markers.length > 1 && sharing,
      el("a.quiet", { href: place("list", { pile: pile.pile }), "data-focus": `list ${pile.pile}` }, "List", el("kbd", "L"))),
    pile.means.length > 0 && el(".means", pile.means.map((each) => mean(pile, each))));
}

function mean(pile, { marker, mean, count: marked, leaning }) {
  return el(leaning ? "a.mean.warn" : "a.mean", { href: place("list", { pile: pile.pile, marker }), "data-focus": `${marker} ${pile.pile}` },
    el("span", marker), el("b", mean.toFixed(2)),
    el("span.soft", `of ${points(pile.out_of)}, over ${marked}`), leaning && el("em", `${leaning} than the others`));
}

function share(pile, markers, refresh) {
  const boxes = markers.map((name) => el("input", { type: "checkbox", value: name, checked: pile.sharers.includes(name) }));
  async function save() {
    try {
      await ask("share", { pile: pile.pile, markers: boxes.filter((each) => each.checked).map((each) => each.value) });
      box.close();
      await refresh();
    } catch (error) {
      toast(error.message);
    }
  }
  const box = dialog("form", "Who marks this?",
    el(".dialog-head", el("h1", "Who marks this?")),
    el("p.soft", "Those whom you tick are dealt equal shares. With nobody ticked, anyone takes the next answer."),
    boxes.map((each) => el("label.choice", each, each.value)),
    el(".buttons", button("Save", "Enter", save, "primary"), button("Cancel", "Esc", () => box.close())));
  box.addEventListener("keydown", (event) => event.key === "Enter" && event.target.matches("input") && save());
}
