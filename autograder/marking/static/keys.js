// The keyboard. A screen names its keys in a table, from a name such as "f" or "Enter" to an action.

import { storage } from "./outbox.js";

const WHILE_TYPING = ["Enter", "Escape"];
const SETTING = "mle-desk-single-keys";
const settings = storage();

/** Dictation would set off shortcuts of one character, so they can be turned off. */
export const singleKeys = {
  get areOn() {
    return settings[SETTING] !== "off";
  },
  set areOn(wanted) {
    settings[SETTING] = wanted ? "on" : "off";
  },
};

/** The item that a number key stands for: 1 to 9, and with Shift 10 to 18. */
export const itemKey = (index) => (index < 9 ? `${index + 1}` : index < 18 ? `⇧${index - 8}` : "");

function nameOf(event) {
  const digit = /^Digit(\d)$/.exec(event.code)?.[1];
  // On a French keyboard Shift gives the digit, and on a German one Shift+7 is the slash.
  if (digit && !/^[\d/?]$/.test(event.key)) return event.shiftKey ? `⇧${digit}` : digit;
  return event.key.length === 1 ? event.key.toLowerCase() : event.key;
}

export function listen(currentKeys) {
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
    const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
    let name = nameOf(event);
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (name !== "z" || event.altKey || event.shiftKey) return;
      name = "u";
    } else if (event.key.length === 1 && !singleKeys.areOn) {
      return;
    }
    if (isTyping && (!WHILE_TYPING.includes(name) || event.shiftKey)) return;
    // Enter presses a button or link that was reached by Tab, but not one that was clicked.
    if (name === "Enter" && event.target.matches(":is(a, button, summary):focus-visible")) return;
    if (name.startsWith("Arrow") && event.target.matches(".scroller:focus-visible")) return;
    const action = isTyping && name === "Escape" ? () => event.target.blur() : currentKeys()[name];
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not mark answers that nobody has read.
    if (!event.repeat || name.startsWith("Arrow")) action();
  });
  // A clicked control would keep the focus, and then take the Enter that was meant for the screen.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("main :is(button, summary, .item), header button")) return;
    event.preventDefault();
  });
}

/** Up and down move between the rows of a list. */
export function rowKeys(within, selector = "a.row") {
  const move = (step) => () => {
    const rows = [...within.querySelectorAll(selector)];
    const at = rows.findIndex((row) => row.closest("li").contains(document.activeElement));
    rows[Math.min(Math.max(at + step, 0), rows.length - 1)]?.focus();
  };
  return { ArrowDown: move(1), ArrowUp: move(-1) };
}
