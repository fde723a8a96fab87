// A browser may break a line on either side of a formula, and so strand a comma or a bracket.
function bindPunctuation() {
  for (const formula of document.querySelectorAll(".math.inline")) {
    const { previousSibling: before, nextSibling: after } = formula;
    if (before?.data?.endsWith("(")) formula.prepend(before.splitText(before.length - 1));
    const marks = after?.data?.match(/^[,.;:?!)]+/);
    if (marks) {
      after.splitText(marks[0].length);
      formula.append(after);
    }
    formula.style.whiteSpace = "nowrap";
  }
}

// The link of an \eqref lies in a picture that screen readers skip, so a real link goes around it.
function nameReferences() {
  for (const drawn of document.querySelectorAll("mjx-container > svg a")) {
    const container = drawn.closest("mjx-container");
    drawn.setAttribute("tabindex", "-1");
    if (!/^\\(eq)?ref\s*\{[^}]*\}$/.test(container.closest(".math").dataset.tex)) continue;
    const link = Object.assign(document.createElement("a"), { href: drawn.getAttribute("href") });
    link.ariaLabel = container.querySelector("mjx-assistive-mml").textContent;
    container.replaceWith(link);
    link.append(container);
  }
}

// JupyterLab's MathJax 4 starts a new line at \\ outside any environment, and MathJax 3 does not.
function stackLines({ data: { root } }) {
  const isBreak = (node) => node.isKind("mspace") && node.attributes.get("linebreak") === "newline";
  const make = (kind, children) => root.factory.create(kind, {}, children);
  const runs = [];
  root.walkTree((node) => node.isInferred && node.childNodes.some(isBreak) && runs.push(node));
  for (const run of runs) {
    const lines = [[]];
    for (const node of run.childNodes) {
      if (isBreak(node)) lines.push([]);
      else lines.at(-1).push(node);
    }
    const table = make("mtable", lines.map((line) => make("mtr", [make("mtd", line)])));
    table.attributes.set("displaystyle", run.attributes.get("displaystyle"));
    run.setChildren([table]);
  }
  if (runs.length) root.setInheritedAttributes({}, root.attributes.get("display") === "block", 0, false);
}

// MathJax's settings, for pages and slides. Its menu would fetch files that the site does not hold.
window.MathJax = {
  startup: {
    elements: [".math"],
    pageReady() {
      MathJax.startup.input[0].postFilters.add(stackLines);
      return MathJax.startup.defaultPageReady().then(bindPunctuation).then(nameReferences);
    },
  },
  options: { enableMenu: false },
  svg: { fontCache: "none" },
};
