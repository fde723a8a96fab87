// The theme, the menu of a narrow screen, and enlarging a picture.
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
  const show = (isOpen) => button.setAttribute("aria-expanded", menu.classList.toggle("open", isOpen));
  button.addEventListener("click", () => show(!menu.classList.contains("open")));
  menu.addEventListener("click", (event) => event.target.closest("a") && show(false));
  document.addEventListener("keydown", (event) => event.key === "Escape" && show(false));
}

// The width at which a picture's labels have the size that its author saw.
const fullWidth = (picture) => Number(picture.getAttribute("width")) || picture.naturalWidth;

function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.innerHTML = "<header><span></span><button>Close</button></header><div><img></div>";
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

document.addEventListener("DOMContentLoaded", () => {
  document.querySelector(".switch-theme").addEventListener("click", switchTheme);
  setUpMenu();
});
window.addEventListener("load", offerEnlarging);
window.addEventListener("resize", offerEnlarging);
