// What is left of the page once its link is revoked: the marks that were not saved, and no student's work.

import { el } from "./dom.js";
import { count, describe } from "./words.js";

export function revokedScreen(requests) {
  const rows = requests.flatMap(({ assignment, saving }) => saving.decisions.map((decision) =>
    el("li.row", el("span.text", `${assignment}, ${decision.pile}, ${saving.student}`), describe(decision))));
  const element = el(".page", { role: "alert" },
    el("h1", "This link was revoked"),
    el("p", "The marks that you saved before stay. To go on marking, ask for a new link."),
    rows.length > 0 && [
      el(".notice.bad", el("b", `${count(rows.length, "mark")} not saved. `), "Copy this list if you need it: the browser does not keep it."),
      el("ul.rows", rows),
    ]);
  return { element, lost: rows.length };
}
