// Building elements. A string is always set as text: only `rich` takes HTML, from the server.

export function el(description, properties, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  if (properties?.constructor !== Object) {
    children.unshift(properties);
  } else {
    for (const [name, value] of Object.entries(properties)) {
      if (name.includes("-")) element.setAttribute(name, value);
      else element[name] = value;
    }
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

// A box that scrolls must be within the keyboard's reach, and one that does not is no stop for Tab.
const scrollers = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const overflows = target.scrollWidth > target.clientWidth || target.scrollHeight > target.clientHeight;
    if (!overflows || !getComputedStyle(target).overflow.includes("auto")) continue;
    target.tabIndex = 0;
    target.classList.add("scroller");
  }
});

export function reachable(element) {
  scrollers.observe(element);
  return element;
}

/** HTML that the server has sanitised. A link in it opens apart, so that the desk stays open. */
export function rich(description, html) {
  const element = Object.assign(el(description), { innerHTML: html });
  for (const link of element.querySelectorAll("a[href]")) {
    Object.assign(link, { target: "_blank", rel: "noopener noreferrer" });
  }
  for (const image of element.querySelectorAll("img:not([alt])")) image.alt = "A picture without a description";
  element.querySelectorAll("pre, .cell, .rich, math[display=block]").forEach(reachable);
  return reachable(element);
}

export const kbd = (key) => el("kbd", key);
export const label = (text) => el("h2.label", text);

export function button(text, key, onclick, style = "quiet") {
  return el(`button.${style}`, { type: "button", onclick }, text, key && kbd(key));
}

export function meter(done, total) {
  const bar = el("i");
  bar.style.width = `${total ? (100 * done) / total : 0}%`;
  return el(done === total ? ".meter.full" : ".meter", bar);
}

export function folded(title, content, open = false) {
  return el("details", { open }, el("summary", title), content);
}

/** A modal dialog, which Esc closes. */
export function dialog(style, title, ...children) {
  const box = el(`dialog.${style}`, { "aria-label": title, onclose: () => box.remove() }, children);
  if (!box.querySelector("textarea")) box.closedBy = "any"; // A stray click must not lose typed words.
  document.body.append(box);
  box.showModal();
  return box;
}

let toastTimer;
export function toast(text) {
  const box = fill(document.getElementById("toast"), el("span", text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(box), 3500);
}
