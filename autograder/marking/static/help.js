// The list of keys.

import { button, dialog, el, kbd, label } from "./dom.js";
import { singleKeys } from "./keys.js";

const KEYS = {
  Marking: [
    ["1 … 9", "Apply an item, or take it off (Shift for 10 to 18)"],
    ["F 0", "Full marks, or none"],
    ["S", "Type a score, such as 1.5 or 0,5"],
    ["J", "Adjust what the items come to, such as -0.25"],
    ["C", "Comment (Shift+Enter for a new line)"],
    ["A", "Accept a review, keep a held mark, or give the group's"],
    ["T", "Take the automatic score"],
    ["G", "Go through a group (Space takes one out)"],
    ["O", "Mark only this one of a group"],
    ["Enter", "Save, and go to the next unmarked answer"],
    ["U", "Undo"],
  ],
  "The rubric": [
    ["I", "Add an item"],
    ["K", "Keep this comment for reuse"],
    ["E", "Change an item, in every answer that has it"],
  ],
  "Getting about": [
    ["← →", "Answers that you have seen"],
    ["↑ ↓", "Scroll the answer, or move in a list"],
    ["N", "The whole notebook"],
    ["W", "Show or hide names"],
    ["L", "List all answers to this question"],
    ["/", "Find a student"],
    ["Esc", "Leave a box, or go to the overview"],
  ],
};

export function showHelp() {
  const keyLine = ([keys, meaning]) =>
    el(".key-line", el("span", keys.split(" ").map((key) => (key === "…" ? key : kbd(key)))), meaning);
  const box = dialog("help", "Keys",
    el(".dialog-head", el("h1", "Keys"), button("Close", "Esc", () => box.close())),
    el(".columns", Object.entries(KEYS).map(([title, keys]) => el("section", label(title), keys.map(keyLine)))),
    el("label.choice",
      el("input", { type: "checkbox", checked: singleKeys.areOn, onchange: ({ target }) => (singleKeys.areOn = target.checked) }),
      "Letters and digits are shortcuts. Turn this off for dictation or a screen reader."));
}
