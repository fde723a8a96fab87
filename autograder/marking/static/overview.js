// The overview of an assignment: what is left to do, who does it, and how each marker marks.

import { ask, place, session } from "./api.js";
import { button, dialog, el, fill, label, meter, rich, toast } from "./dom.js";
import { rowKeys } from "./keys.js";
import { count, points } from "./words.js";

const REFRESH_MS = 5000;
const KINDS = {
  written: ["Marked by a person", ""],
  reviews: ["In review", "The grader doubts these scores. No total is given out until its review is settled."],
  code: ["Wrong code with no known mistake", "This is optional. One comment serves all who behave alike, now and later."],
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
      element.querySelectorAll("a.row")[Math.max(0, shown.findIndex((pile) => pile.units && isMine(pile)))]?.focus();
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
  const [answers, reviews] = [left(["written", "code"]), left(["reviews"])];
  const todo = [answers && `${count(answers, "answer")} to mark`, reviews && count(reviews, "review")].filter(Boolean);
  return [
    rich("h1", view.title),
    el("p.soft", [count(view.students, "submission"), ...(todo.length ? todo : ["all marked. Next: mle-course feedback"])].join(" · ")),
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
    pile.kind === "code" && pile.units > 0 && `${count(pile.left, "answer")} in ${count(pile.units, "group")}`,
    pile.kind === "code" && pile.waiting > 0 && `${pile.waiting} must be confirmed`,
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
