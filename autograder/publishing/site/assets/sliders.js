// Moves the sliders of pages and slides. Each frame waits in a <template>, which loads nothing
// until a reader reaches for its slider.
"use strict";

const loadedFrames = new WeakMap();

function loadFrame(template) {
  if (!loadedFrames.has(template)) {
    const frame = document.importNode(template.content.firstElementChild, true);
    const pictures = [...frame.querySelectorAll("img")].map((picture) => picture.decode());
    loadedFrames.set(template, Promise.allSettled(pictures).then(() => frame));
  }
  return loadedFrames.get(template);
}

// The frame that the controls choose, or would choose if `moved` were some steps further on.
function chosenFrame(slider, moved, steps = 0) {
  let index = 0;
  for (const input of slider.querySelectorAll(":scope > label input")) {
    const last = Number(input.max);
    const position = input.valueAsNumber + (input === moved ? steps : 0);
    index = index * (last + 1) + Math.max(0, Math.min(last, position));
  }
  return slider.querySelectorAll(":scope > template")[index];
}

function loadNeighbours(input) {
  for (const steps of [1, -1, 2, -2]) loadFrame(chosenFrame(input.closest(".slider"), input, steps));
}

let [movesMade, moveShown] = [0, 0];

async function moveSlider(input) {
  const slider = input.closest(".slider");
  const label = JSON.parse(input.dataset.labels)[input.value];
  input.setAttribute("aria-valuetext", label);
  input.nextElementSibling.textContent = label;
  const move = ++movesMade;
  // The old frame stays until the new one can be drawn, so nothing flickers.
  const loading = loadFrame(chosenFrame(slider));
  loadNeighbours(input);
  const frame = await loading;
  if (move < moveShown) return;
  moveShown = move;
  slider.querySelector(".stage").replaceChildren(frame);
  const formulas = [...frame.querySelectorAll(".math:not(:has(mjx-container))")];
  if (formulas.length) MathJax.typeset(formulas);
  slider.dispatchEvent(new Event("framechange", { bubbles: true }));
}

for (const [type, act] of Object.entries({ focusin: loadNeighbours, input: moveSlider })) {
  document.addEventListener(type, ({ target }) => target.matches(".slider > label input") && act(target));
}
