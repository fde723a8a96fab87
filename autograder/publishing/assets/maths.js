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

// MathJax's settings, for pages and slides. Its menu would fetch files that the site does not hold.
window.MathJax = {
  startup: {
    elements: [".math"],
    pageReady: () => MathJax.startup.defaultPageReady().then(bindPunctuation),
  },
  options: { enableMenu: false },
  svg: { fontCache: "none" },
  // Without these two, a mistyped command is an error that shows, not quiet red text.
  tex: { packages: { "[-]": ["noerrors", "noundefined"] } },
};
