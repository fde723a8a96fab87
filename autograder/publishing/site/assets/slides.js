// Fits every slide into 1280 by 720, then starts reveal.js. A full slide first gets smaller text,
// down to a size that can still be read; what does not fit then continues on a new slide.
"use strict";

const TEXT_SIZES = [30, 28, 26, 24, 22]; // px
const DIVISIBLE = ".body, .cell, .listing, .shown, ul, ol, table, tbody, blockquote";

const bottom = (element) => element.getBoundingClientRect().bottom;
// Not scrollHeight, which counts the hidden copy of each formula that screen readers use.
const isTooTall = (body) => [...body.children].some((cell) => bottom(cell) > bottom(body));

// A formula or a table cannot wrap, so one that is too wide is scaled by itself.
function narrow(body) {
  for (const block of body.querySelectorAll("mjx-container > svg, table")) {
    const holder = block.closest("mjx-container") ?? block;
    holder.style.fontSize = "";
    const room = holder.closest("li, .cell").clientWidth;
    const width = block.getBoundingClientRect().width;
    if (width > room) holder.style.fontSize = `${(98 * room) / width}%`;
  }
}

function chooseTextSize(body) {
  return TEXT_SIZES.some((size) => {
    body.style.fontSize = `${size}px`;
    narrow(body);
    return !isTooTall(body);
  });
}

// The same as takeOverflow, for running text that is taller than a slide.
function takeOverflowingText(block, limit) {
  const rest = block.cloneNode(false);
  const range = document.createRange();
  const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  let hasKept = false;
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    if (text.parentElement.closest(".math, table, .slider")) continue;
    for (const word of text.data.matchAll(/\S{1,40}/gu)) {
      range.setStart(text, word.index);
      range.setEnd(text, word.index + word[0].length);
      if (hasKept && bottom(range) > limit - TEXT_SIZES[0]) {
        range.setEnd(block, block.childNodes.length);
        rest.append(range.extractContents());
        return rest;
      }
      hasKept = true;
    }
  }
  return rest;
}

// Moves what ends below `limit` into a copy of `parent`, and returns the copy.
// At the top of a slide one piece always stays, or the splitting would never end.
function takeOverflow(parent, limit, isAtTop) {
  const pieces = [...parent.children].filter((piece) => piece.tagName !== "THEAD");
  const index = pieces.findIndex((piece) => bottom(piece) > limit);
  const rest = parent.cloneNode(false);
  if (index < 0) return rest;
  const piece = pieces[index];
  const mustStay = isAtTop && pieces.slice(0, index).every((each) => each.matches("h1, h2, h3"));
  const fitsASlide = piece.offsetHeight < piece.closest(".body").clientHeight * 0.6;
  if (piece.matches(DIVISIBLE) && piece.children.length && (mustStay || !fitsASlide)) {
    const part = takeOverflow(piece, limit, mustStay);
    if (part.children.length) rest.append(part);
    if (!piece.querySelector(":scope > :not(thead)")) piece.remove();
  } else if (mustStay) {
    const part = takeOverflowingText(piece, limit);
    if (part.hasChildNodes()) rest.append(part);
  } else {
    rest.append(piece);
  }
  rest.append(...pieces.slice(index + 1));
  if (parent.tHead && rest.children.length) rest.prepend(parent.tHead.cloneNode(true));
  if (parent.tagName === "OL") rest.start = parent.start + parent.children.length;
  return rest;
}

// Moves what does not fit onto a new slide, after this one.
function fit(slide) {
  const body = slide.querySelector(".body");
  if (chooseTextSize(body)) return;
  const answers = body.querySelectorAll(".answer.fragment");
  if (answers.length) {
    // An answer with no room under its question has the next slide.
    const rest = body.cloneNode(false);
    rest.append(...answers);
    answers[0].classList.remove("fragment");
    continueOn(slide, rest);
    fit(slide);
    return;
  }
  slide.dataset.crowded = [...body.children].map((cell) => cell.dataset.cell).join(" ");
  const rest = takeOverflow(body, bottom(body), true);
  // What is left may be one piece that cannot be divided, such as a tall picture.
  for (let zoom = 0.95; zoom > 0.05 && !chooseTextSize(body); zoom *= 0.95) {
    for (const cell of body.children) cell.style.zoom = zoom;
  }
  if (rest.children.length) continueOn(slide, rest);
}

function continueOn(slide, rest) {
  const sheet = slide.querySelector(".sheet").cloneNode(false);
  sheet.append(slide.querySelector("header").cloneNode(true), rest);
  const next = document.createElement("section");
  next.append(sheet);
  slide.after(next);
}

// reveal.js only fades the other slides, so Tab would still reach their links and sliders.
function keepFocusOnSlide() {
  const hidesOthers = !Reveal.isOverview() && !Reveal.isPrintView() && !Reveal.isScrollView();
  for (const slide of Reveal.getSlides()) slide.inert = hidesOthers && slide !== Reveal.getCurrentSlide();
}

// reveal.js ignores every key while a slider has the focus. A slider needs only the arrows, Home
// and End, and a presenter's remote control sends Page Down.
function releaseSlider({ target, key }) {
  if (target.matches(".slider input") && !/^(Arrow.*|Home|End|Tab|Shift)$/.test(key)) target.blur();
}

async function start() {
  await MathJax.startup.promise;
  // The speaker's window lacks the style that hides a formula's copy for screen readers.
  for (const copy of document.querySelectorAll(".notes mjx-assistive-mml")) copy.remove();
  await Promise.allSettled([...document.fonts].map((font) => font.load()));
  // Only the slide being measured is laid out.
  for (let slide = document.querySelector(".slides > section"); slide; slide = slide.nextElementSibling) {
    slide.style.display = "block";
    fit(slide);
    slide.style.display = "";
  }
  for (const type of ["ready", "slidechanged", "overviewshown", "overviewhidden"]) Reveal.on(type, keepFocusOnSlide);
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    center: false,
    hash: true,
    slideNumber: "c/t",
    controlsTutorial: false,
    transition: "none",
    scrollActivationWidth: null,
    pdfSeparateFragments: false,
    plugins: [RevealNotes],
  });
  // In an "application", a screen reader cannot go through the text line by line.
  Reveal.getRevealElement().removeAttribute("role");
}

window.addEventListener("keydown", releaseSlider, true);
window.addEventListener("load", start);
