// The theme, the menu of a narrow screen, enlarging a picture, and copying and scrolling code.
"use strict";

function storedTheme() {
  try {
    return localStorage.getItem("theme");
  } catch {
    return null; // Some browsers allow a page that was opened from a file no storage.
  }
}

// This runs before the page is drawn, so that a dark one never flashes white.
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
function applyTheme() {
  document.documentElement.dataset.theme = storedTheme() ?? (prefersDark.matches ? "dark" : "light");
}
applyTheme();
prefersDark.addEventListener("change", applyTheme);

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  // A reader who switches back to the system's theme goes on following the system.
  if ((dataset.theme === "dark") === prefersDark.matches) localStorage.removeItem("theme");
  else localStorage.setItem("theme", dataset.theme);
}

function setUpMenu() {
  const button = document.querySelector(".open-menu");
  const menu = document.querySelector(".menu");
  function show(isOpen) {
    if (!isOpen && menu.matches(".open:focus-within")) button.focus();
    button.setAttribute("aria-expanded", menu.classList.toggle("open", isOpen));
    // The open menu covers the page, so the focus must not go there.
    for (const covered of document.querySelectorAll("main, .skip")) covered.inert = isOpen;
  }
  window.addEventListener("resize", () => button.offsetParent || show(false));
  button.addEventListener("click", () => show(!menu.classList.contains("open")));
  menu.addEventListener("click", (event) => event.target.closest("a") && show(false));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(false));
}

// The width at which a picture's labels have the size that its author saw.
const fullWidth = (picture) => Number(picture.getAttribute("width")) || picture.naturalWidth;

function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.ariaLabel = "Enlarged picture";
  dialog.innerHTML = '<header><span></span><button>Close</button></header><div tabindex="0"><img></div>';
  const { src, alt, className } = picture;
  const copy = Object.assign(dialog.querySelector("img"), { src, alt, className });
  copy.style.width = `${fullWidth(picture)}px`;
  if (fullWidth(picture) > innerWidth) dialog.querySelector("span").append("Drag to see the rest");
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

// A picture that the column has made markedly smaller becomes a button.
function offerEnlarging() {
  for (const picture of document.querySelectorAll("article img:not(a img, .week img)")) {
    const button = picture.closest(".enlarge");
    const isShrunk = picture.clientWidth > 0 && picture.clientWidth < 0.85 * fullWidth(picture);
    if (button && !isShrunk) button.replaceWith(picture);
    if (!button && isShrunk) {
      const added = Object.assign(document.createElement("button"), { className: "enlarge" });
      added.addEventListener("click", () => enlarge(picture));
      picture.replaceWith(added);
      added.append(picture);
    }
  }
}

// The keyboard can scroll only what takes the focus.
function offerScrolling() {
  for (const block of document.querySelectorAll("article :is(pre, table, .shown)")) {
    if (block.scrollWidth > block.clientWidth) block.tabIndex = 0;
    else block.removeAttribute("tabindex");
  }
}

function offerCopying() {
  for (const code of document.querySelectorAll("article pre:not(.printed, .slider *)")) {
    const holder = Object.assign(document.createElement("div"), { className: "copyable" });
    const button = Object.assign(document.createElement("button"), { textContent: "Copy", lang: "en", ariaLive: "polite" });
    code.replaceWith(holder);
    holder.append(code, button);
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(code.textContent);
        button.textContent = "Copied";
      } catch {
        getSelection().selectAllChildren(code); // A site without HTTPS has no clipboard.
        button.textContent = "Selected";
      }
      setTimeout(() => button.replaceChildren("Copy"), 2000);
    });
  }
}

// An author chose these colours for a light page. site.css keeps them readable on a dark one.
function markOwnColours() {
  for (const element of document.querySelectorAll("article :is([style], [bgcolor], font[color]):not(.math *, img)")) {
    const { backgroundColor, color } = getComputedStyle(element);
    const [red, green, blue, opacity = 1] = backgroundColor.match(/[\d.]+/g).map(Number);
    const hasOwnPaper = element.style.background || element.style.backgroundColor || element.hasAttribute("bgcolor");
    if (hasOwnPaper && opacity > 0.5) {
      element.classList.add(0.3 * red + 0.59 * green + 0.11 * blue > 128 ? "light-paper" : "dark-paper");
    } else if (element.style.color || element.hasAttribute("color")) {
      element.style.setProperty("--own-ink", color);
      element.classList.add("own-ink");
    }
  }
}

function fitToColumn() {
  offerEnlarging();
  offerScrolling();
}

document.addEventListener("DOMContentLoaded", () => {
  document.querySelector(".switch-theme").addEventListener("click", switchTheme);
  setUpMenu();
  offerCopying();
  markOwnColours();
});
for (const type of ["load", "resize", "toggle", "framechange", "typeset"]) {
  window.addEventListener(type, fitToColumn, type === "toggle");
}
