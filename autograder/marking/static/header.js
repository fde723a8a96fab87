// The bar at the top: where the marker is, whether their marks are saved, and those that were not.

import { place, session } from "./api.js";
import { button, el, fill, meter } from "./dom.js";
import { outbox } from "./outbox.js";
import { count } from "./words.js";

const part = (id) => document.getElementById(id);
let hasDraft = false;

export function showCrumbs(...crumbs) {
  fill(part("crumbs"), el("a.home", { href: "#" }, "Marking desk"), crumbs);
  document.title = [...crumbs.map((crumb) => crumb.textContent).reverse(), "Marking desk"].join(" · ");
}

export function showProgress(progress) {
  const done = progress && progress.total - progress.left;
  fill(part("progress"), progress && [meter(done, progress.total), `${done} of ${progress.total}`]);
}

export function showDraft(isChanged) {
  hasDraft = isChanged;
  showSaved();
}

export const hasUnsavedWork = () => hasDraft || outbox.waiting.length > 0;

export function showRevoked(lost) {
  hasDraft = false;
  showCrumbs();
  for (const id of ["progress", "tools", "refusals"]) fill(part(id));
  fill(part("saved"), el("span.dot.bad", lost ? `${count(lost, "mark")} not saved` : "Link revoked"));
}

function showSaved() {
  if (session.isRevoked) return;
  const waiting = count(outbox.waiting.length, "mark");
  let [tone, text] = ["good", "All saved"];
  if (outbox.trouble) [tone, text] = ["bad", `${waiting} not saved yet. Trying again…`];
  else if (outbox.refused.length) [tone, text] = ["bad", `${count(outbox.refused.length, "mark")} not saved`];
  else if (hasDraft) [tone, text] = ["warn", "Enter saves"];
  else if (outbox.waiting.length) [tone, text] = ["warn", "Saving…"];
  fill(part("saved"), el(`span.dot.${tone}`, text));
}

export function lookAtRefusal() {
  const [request] = outbox.refused;
  if (!request) return;
  const { assignment, pile, saving, id } = request;
  location.hash = place("mark", { assignment, pile, student: saving.student, refused: id, alone: saving.group ? "" : 1 });
}

function showRefusals() {
  const [request, ...more] = outbox.refused;
  fill(
    part("refusals"),
    outbox.trouble && el(".banner.warn", `${outbox.trouble} Your marks are kept in this browser until it takes them.`),
    request && el(".banner.bad",
      el("span", el("b", "Your mark was not saved. "), request.refusal, more.length > 0 && ` ${more.length} more after this.`),
      button("Compare", "R", lookAtRefusal),
      button("Drop mine", "", () => outbox.dismiss(request))),
  );
}

outbox.addEventListener("change", () => {
  showSaved();
  showRefusals();
});
