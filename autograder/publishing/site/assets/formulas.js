// Fits each formula to its column, since MathJax 3 breaks no lines. One that is a little too wide
// is scaled. A wider one is broken where a typesetter would break it, working on MathJax's own
// tree of the formula. Screen readers still get the formula in one piece.
"use strict";

const SMALLEST_SCALE = 0.88;
const TEX_CLASS = { OP: 1, BIN: 2, REL: 3, OPEN: 4, CLOSE: 5, PUNCT: 6 };
// Places to break, best first. Any place inside brackets is worse than these three outside them.
const [AT_GAP, AT_RELATION, AT_SIGN, AT_FACTOR] = [0, 1, 2, 3];
const PER_BRACKET = 4;

const element = (className) => Object.assign(document.createElement("span"), { className });
const isFenced = (node) => node.isKind("mrow") && node.getProperty("open") !== undefined;
const isAlignment = (node) => node.isKind("mtable") && node.attributes.get("displaystyle");

function pixelsPerEx(container) {
  const picture = container.firstChild;
  return picture.getBoundingClientRect().height / parseFloat(picture.getAttribute("height"));
}

// MathJax's own copy forgets that a name such as log is an operator, and so the space after it.
function copyOf(node) {
  const copy = node.copy();
  const classes = [];
  node.walkTree((each) => classes.push(each.texClass));
  copy.walkTree((each) => {
    const texClass = classes.shift();
    if (each.isKind("mi")) each.texClass = texClass;
  });
  return copy;
}

// The nodes that stand side by side, without the groups that only hold them together.
function sideBySide(nodes) {
  const isGroup = (node) => node.isInferred || node.isKind("mtd") || (node.isKind("mrow") && !isFenced(node));
  return nodes.flatMap((node) => (isGroup(node) ? sideBySide(node.childNodes) : [node]));
}

function isGap(node) {
  const [inner, ...others] = node.isKind("mstyle") ? sideBySide(node.childNodes) : [node];
  return !others.length && inner?.isKind("mspace") && parseFloat(inner.attributes.get("width")) >= 1;
}

// A formula's rows, each with its tag if it has one. An alignment gives up its columns.
function rowsOf(nodes, tag) {
  const at = nodes.findIndex(isAlignment);
  if (at < 0) return [{ nodes, tag }];
  const rows = nodes[at].childNodes.flatMap((row) => {
    const cells = [...row.childNodes];
    const label = row.isKind("mlabeledtr") ? sideBySide([cells.shift()]) : undefined;
    const joined = cells.flatMap((cell, column) => {
      if (column === 0 || column % 2) return sideBySide([cell]);
      const between = row.factory.create("mspace"); // Columns come in pairs, and each pair is an equation.
      between.attributes.set("width", "1em");
      return [between, ...sideBySide([cell])];
    });
    return rowsOf(joined, label);
  });
  if (!rows.length) return [{ nodes, tag }];
  rows[0].nodes.unshift(...nodes.slice(0, at));
  rows.at(-1).nodes.push(...nodes.slice(at + 1));
  rows.at(-1).tag ??= tag;
  return rows;
}

// How bad it is to break between two neighbours.
function costOfBreak(before, node) {
  const { OP, BIN, REL, OPEN, CLOSE, PUNCT } = TEX_CLASS;
  const isNothing = (each) => !each.childNodes.length || (each.isToken && /^[\u2061-\u2064]?$/.test(each.getText()));
  if (isGap(node) || [CLOSE, PUNCT].includes(node.texClass)) return Infinity;
  if (isGap(before)) return AT_GAP;
  if ([BIN, REL, OPEN].includes(before.texClass) && before.isEmbellished) return Infinity;
  if (node.texClass === REL || before.texClass === PUNCT) return AT_RELATION;
  if (node.texClass === BIN) return AT_SIGN;
  if (before.texClass === OP || isNothing(node) || isNothing(before)) return Infinity;
  // A letter stays with its arguments, as in p(x), unless nothing else will do.
  return node.texClass === OPEN && before.texClass !== CLOSE ? AT_FACTOR + PER_BRACKET : AT_FACTOR;
}

// Cuts a run of nodes at all of its best places.
function cutAtBest(nodes) {
  let depth = 0;
  const costs = nodes.map((node, index) => {
    const cost = index ? costOfBreak(nodes[index - 1], node) + depth * PER_BRACKET : Infinity;
    if (node.isEmbellished && node.texClass === TEX_CLASS.OPEN) depth += 1;
    if (node.isEmbellished && node.texClass === TEX_CLASS.CLOSE) depth -= 1;
    return cost;
  });
  const best = Math.min(...costs);
  const parts = [[]];
  nodes.forEach((node, index) => {
    if (costs[index] === best && best < Infinity) parts.push([]);
    parts.at(-1).push(node);
  });
  return parts;
}

class Breaker {
  constructor(item, room) {
    this.item = item;
    const indent = parseFloat(getComputedStyle(item.typesetRoot).fontSize);
    this.room = (room - indent) / pixelsPerEx(item.typesetRoot); // in ex, which MathJax measures in
  }

  typeset(nodes, continues = true) {
    const { root, inputJax, metrics, display } = this.item;
    const copies = nodes.map(copyOf);
    // With nothing before it, a sign would be spaced as in "-1".
    if (continues && nodes[0]?.texClass === TEX_CLASS.BIN) copies.unshift(root.factory.create("mi"));
    const math = root.factory.create("math", {}, copies);
    math.attributes.set("displaystyle", display);
    math.setInheritedAttributes({}, display, 0, false);
    const page = MathJax.startup.document;
    const piece = Object.assign(new page.options.MathItem("", inputJax, false), { root: math, metrics });
    return page.outputJax.typeset(piece, page);
  }

  size(nodes, dimension) {
    return parseFloat(this.typeset(nodes).firstChild.getAttribute(dimension));
  }

  // \left( ... \right) as plain neighbours, whose brackets keep the height that they had.
  unfenced(node) {
    const inner = sideBySide(node.childNodes);
    const height = `${0.95 * this.size([node], "height")}ex`;
    return inner.map((each, index) => {
      const isFence = each.isKind("mo") && (index === 0 || index === inner.length - 1);
      if (!isFence) return each;
      const fence = copyOf(each);
      for (const limit of ["minsize", "maxsize"]) fence.attributes.set(limit, height);
      return fence;
    });
  }

  // The run as lines that fit. Only a part that cannot be cut at all may still be too wide.
  lines(nodes) {
    const fits = (run) => this.size(run, "width") <= this.room;
    if (fits(nodes)) return [nodes];
    const parts = cutAtBest(nodes);
    if (parts.length === 1) {
      const opened = nodes.flatMap((node) => (isFenced(node) ? this.unfenced(node) : [node]));
      return opened.length > nodes.length ? this.lines(opened) : [nodes];
    }
    const lines = [];
    for (const part of parts) {
      const [first, ...rest] = this.lines(part);
      // Two statements share a line only if both are whole.
      const mayJoin = lines.length && !(rest.length && isGap(lines.at(-1).at(-1)));
      if (mayJoin && fits([...lines.at(-1), ...first])) lines.at(-1).push(...first);
      else lines.push([...first]);
      lines.push(...rest);
    }
    return lines;
  }

  broken() {
    const block = element("formula-lines");
    block.ariaHidden = "true";
    for (const row of rowsOf(sideBySide(this.item.root.childNodes))) {
      const visible = row.nodes.filter((node) => !(node.isKind("mi") && !node.getText()));
      let previous;
      for (const nodes of this.lines(visible)) {
        const opensWithSign = [TEX_CLASS.BIN, TEX_CLASS.REL].includes(nodes[0]?.texClass);
        const continues = previous ? !isGap(previous.at(-1)) : opensWithSign && block.hasChildNodes();
        const line = element(continues ? "formula-line continued" : "formula-line");
        line.append(this.typeset(nodes, continues));
        block.append(line);
        previous = nodes;
      }
      if (row.tag) block.lastChild.appendChild(this.typeset(row.tag)).classList.add("formula-tag");
    }
    return block;
  }
}

function naturalWidth(container) {
  const picture = container.firstChild;
  // A tagged formula's picture is as wide as its column, or as its contents if they need more.
  return parseFloat(picture.style.minWidth || picture.getAttribute("width")) * pixelsPerEx(container);
}

function roomFor(holder) {
  let block = holder.parentElement;
  while (getComputedStyle(block).display.startsWith("inline")) block = block.parentElement;
  const { paddingLeft, paddingRight } = getComputedStyle(block);
  return block.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
}

function fitFormulas() {
  const items = [...MathJax.startup.document.math].filter((item) => item.typesetRoot?.closest("article .math"));
  const holderOf = (item) => item.typesetRoot.closest(".math");
  for (const item of items) {
    holderOf(item).querySelector(".formula-lines")?.remove();
    holderOf(item).classList.remove("broken", "fitted");
    holderOf(item).style.fontSize = "";
  }
  // A table scrolls instead. All is measured before anything changes, which saves layouts.
  const measured = items
    .filter((item) => !holderOf(item).closest("table"))
    .map((item) => ({ item, room: roomFor(holderOf(item)), width: naturalWidth(item.typesetRoot) }));
  for (const { item, room, width } of measured) {
    const holder = holderOf(item);
    if (room <= 0) continue; // It is folded away.
    if (width * SMALLEST_SCALE > room) {
      item.typesetRoot.after(new Breaker(item, room).broken());
      holder.classList.add("broken");
    } else if (width > room) {
      holder.style.fontSize = `${(99 * room) / width}%`;
    }
    holder.classList.add("fitted");
  }
}

window.addEventListener("DOMContentLoaded", async () => {
  await MathJax.startup.promise;
  await document.fonts.ready;
  const article = document.querySelector("article");
  let fittedTo = article.clientWidth;
  fitFormulas();
  // Typesetting has moved whatever the address points to.
  const isFirstVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (isFirstVisit) document.querySelector(":target")?.scrollIntoView();
  article.classList.add("typeset");
  window.dispatchEvent(new Event("typeset"));
  article.addEventListener("toggle", fitFormulas, true);
  window.addEventListener("resize", () => {
    if (article.clientWidth === fittedTo) return; // A phone's address bar changes only the height.
    fittedTo = article.clientWidth;
    fitFormulas();
  });
});
