// Starts the desk, and shows the screen that the address names.

import { ask, place, session } from "./api.js";
import { button, el, fill } from "./dom.js";
import { hasUnsavedWork, lookAtRefusal, showCrumbs, showDraft, showProgress, showRevoked } from "./header.js";
import { showHelp } from "./help.js";
import { listen } from "./keys.js";
import { listScreen } from "./list.js";
import { markingScreen } from "./marking.js";
import { outbox } from "./outbox.js";
import { assignmentsScreen, overviewScreen } from "./overview.js";
import { revokedScreen } from "./revoked.js";
import { findStudent, studentScreen } from "./student.js";

// A screen has an `element`, and may have `keys`, a `crumb`, `open()` and `leave()`.
const SCREENS = { overview: overviewScreen, mark: markingScreen, list: listScreen, student: studentScreen };
const main = document.querySelector("main");
let screen = {};
let shownAt = null;

async function show() {
  if (location.hash === shownAt || session.isRevoked) return;
  if (screen.leave?.() === false) return history.pushState(null, "", shownAt);
  screen = {};
  const address = location.hash;
  shownAt = address;
  main.inert = true;
  const next = await load(Object.fromEntries(new URLSearchParams(address.slice(1)))).catch(failure);
  if (address !== shownAt || screen.element) return;
  screen = next;
  main.inert = false;
  fill(main, screen.element);
  showCrumbs(...[session.assignment && el("a", { href: place("overview") }, session.assignment), screen.crumb].filter(Boolean));
  fill(document.getElementById("tools"),
    session.assignment && button("Find", "/", findStudent), button("Keys", "?", showHelp), el("span.me", session.marker));
  showProgress(null);
  showDraft(false);
  screen.open?.();
}

async function load({ assignment, view, ...parameters }) {
  const isFirst = !session.marker;
  if (isFirst || !assignment) Object.assign(session, await ask("hello"));
  if (isFirst) outbox.resume();
  await outbox.emptied();
  session.assignment = assignment ?? (session.assignments.length === 1 ? session.assignments[0] : "");
  return session.assignment ? (SCREENS[view] ?? overviewScreen)(parameters) : assignmentsScreen();
}

function failure(error) {
  const again = () => {
    shownAt = null;
    show();
  };
  const element = el(".finished", el("h1", "This cannot be shown"), el("p", error.message), button("Try again", "Enter", again, "primary"));
  return { element, keys: { Enter: again } };
}

listen(() => ({
  "?": showHelp,
  r: lookAtRefusal,
  ...(session.assignment && { "/": findStudent, Escape: () => (location.hash = place("overview")) }),
  ...screen.keys,
}));
addEventListener("hashchange", show);
addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
addEventListener("revoked", () => {
  screen.leave?.(); // so that the mark in the making is listed too
  for (const box of document.querySelectorAll("dialog")) box.close();
  screen = revokedScreen(outbox.abandon());
  session.assignment = "";
  main.inert = false;
  fill(main, screen.element);
  showRevoked(screen.lost);
});
show();
