// All the answers to one question, lowest score first, to check a marker or an item.

import { names } from "./answer.js";
import { ask, place } from "./api.js";
import { el, kbd, rich } from "./dom.js";
import { itemKey, rowKeys } from "./keys.js";
import { points } from "./words.js";

export async function listScreen({ pile, marker = "", item = "0", start = "0" }) {
  const query = { pile, marker, item: Number(item), start: Number(start) };
  const [question, view] = await Promise.all([ask("question", { pile }), ask("list", query)]);
  const items = question.rubric?.items ?? [];
  const address = (change) => place("list", { ...query, start: 0, ...change });
  const filter = (text, change, isOn) => el(isOn ? "a.chip.on" : "a.chip", { href: address(change) }, text);
  const end = query.start + view.rows.length;

  const rows = view.rows.map((row) => el("li",
    el("a.row.listed", { href: place("mark", { pile, student: row.student }) },
      el("b.points", question.rubric ? points(row.score) : row.waits ? "open" : "settled"),
      el("span.excerpt", row.alike > 1 && el("span.chip", `× ${row.alike}`), names.shown && el("b", `${row.student} `),
        row.is_blank ? "Left blank." : row.excerpt),
      el("span", items.map((each, index) => row.items.includes(each.id) && kbd(itemKey(index) || "+"))),
      el("span.soft", row.marker))));
  const element = el(".page",
    rich("h1", question.title),
    el(".filters", el("span.soft", "Marker"), filter("Any", { marker: "" }, !marker),
      view.markers.map((name) => filter(name, { marker: name }, name === marker))),
    items.length > 0 && el(".filters", el("span.soft", "Item"), filter("Any", { item: 0 }, !query.item),
      items.map((each, index) => filter([kbd(itemKey(index) || "+"), rich("span.excerpt", each.html), `(${each.applied})`], { item: each.id }, each.id === query.item))),
    rows.length ? el("ul.rows", rows) : el("p.empty", "There are no such answers."),
    el(".buttons",
      query.start > 0 && el("a.quiet", { href: address({ start: Math.max(0, query.start - view.page_length) }) }, "Earlier"),
      view.total > rows.length && el("span.soft", `${query.start + 1} to ${end} of ${view.total}`),
      end < view.total && el("a.quiet", { href: address({ start: end }) }, "Later")));
  const byItem = items.map((each, index) => [itemKey(index), () => (location.hash = address({ item: each.id === query.item ? 0 : each.id }))]);
  return {
    element,
    crumb: el("span", "All answers"),
    keys: { ...rowKeys(element), ...Object.fromEntries(byItem) },
    open: () => element.querySelector("a.row")?.focus(),
  };
}
