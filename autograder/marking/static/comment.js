// A box for Markdown, with a live preview of how the student will see it.

import { ask } from "./api.js";
import { el, fill, reachable, rich } from "./dom.js";

const PREVIEW_DELAY_MS = 120;
const LONGEST = 20_000;
const MARKUP = /[$\\*_`[<#|]|^\s*(-|\d+\.) /m;

export function markdownBox(pile, properties, onInput = () => {}) {
  const input = el("textarea", { rows: 2, maxLength: LONGEST, ...properties });
  const preview = reachable(el(".preview", { role: "group", "aria-label": "Preview" }));
  let timer;

  async function showPreview() {
    const text = input.value;
    if (!MARKUP.test(text)) return fill(preview); // Plain words look as they were typed.
    const { html } = await ask("preview", { pile, text }).catch(() => ({ html: "" }));
    if (input.value === text) fill(preview, html && rich(".prose", html));
  }

  input.addEventListener("input", () => {
    onInput(input.value);
    clearTimeout(timer);
    timer = setTimeout(showPreview, PREVIEW_DELAY_MS);
  });
  showPreview();

  function set(text) {
    if (input.value === text) return;
    input.value = text;
    showPreview();
  }
  return { input, set, element: el(".markdown-box", input, preview) };
}
