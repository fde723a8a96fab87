// Searches INDEX, which search.py writes, and lists the best sections as the reader types.
"use strict";

const MOST_RESULTS = 30;
const EXCERPT_WORDS = { before: 10, after: 28 };
const ENDING = /^(e?s?|.?ed|.?ings?|.?ers?|li|(at)?ions?)$/;
const SMALL_WORDS = new Set("a an and are do does for how in is of the to what when why".split(" "));
const FORMULA = /(\\\(.*?\\\))/; // as search.py writes one, with this sign for each space in it:
const SPACE_IN_FORMULA = "\u2420";

// The same as `_words` in search.py.
const SYMBOL = new RegExp(`[${Object.keys(INDEX.symbols).join("")}]`, "g");
function wordsOf(text) {
  const spelledOut = text.toLowerCase().replace(SYMBOL, (symbol) => ` ${INDEX.symbols[symbol]} `);
  const plain = spelledOut.normalize("NFKD").replace(/\p{M}/gu, "").replace(/([iy])z/g, "$1s");
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}
const STEMS = new Map(INDEX.stems);

// A compound such as over-fitting counts both as its parts and as one word.
const COMPOUND = /[\p{L}\p{N}]+(?:[-\u2010-\u2013][\p{L}\p{N}]+)+/gu;
const asOneWord = (compound) => wordsOf(compound).join("");
function stemsOf(text) {
  const words = [...wordsOf(text), ...(text.match(COMPOUND) ?? []).map(asOneWord)];
  return words.map((word) => STEMS.get(word) ?? word);
}

// The words that matter in a query, or in a name that a query may ask for.
function keyWords(text) {
  const joined = text.replace(COMPOUND, (typed) => (STEMS.has(asOneWord(typed)) ? asOneWord(typed) : typed));
  const words = wordsOf(joined);
  const telling = words.filter((word) => !SMALL_WORDS.has(word));
  return telling.length ? telling : words;
}

const SECTIONS = INDEX.sections.map((section) => ({
  ...section,
  inHeading: stemsOf(section.heading),
  inNames: stemsOf(section.defines.map(({ name }) => name).join(" ")),
  // A name may be typed with its hyphens or without.
  names: section.defines.flatMap(({ name, meaning }) =>
    [name, name.replace(/[-\u2010-\u2013]/g, " ")].map((form) => ({ name, meaning, words: keyWords(form) })),
  ),
  inProse: stemsOf(section.prose.join(" ")),
  inCode: stemsOf(section.code.join(" ")),
}));
const AVERAGE_LENGTH = SECTIONS.reduce((sum, section) => sum + section.inProse.length, 1) / SECTIONS.length;

// Whether one letter was added, dropped or changed, or two were swapped.
function differsByOneSlip(a, b) {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same += 1;
  const [x, y] = [a.slice(same), b.slice(same)];
  const isSwap = x[0] === y[1] && x[1] === y[0] && x.slice(2) === y.slice(2);
  return isSwap || x.slice(1) === y.slice(1) || x.slice(1) === y || x === y.slice(1);
}

// The stems that a typed word may stand for, each with how much a match on it counts.
function meaningsOf(typed) {
  const stemsWhere = (test) => INDEX.stems.filter(([word, stem]) => test(word, stem)).map(([, stem]) => stem);
  let exact = STEMS.has(typed) ? [STEMS.get(typed)] : [];
  // The site may have only another form of the word. A stem spells a final y as i.
  const spelled = typed.replace(/y$/, "i");
  const isFormOf = (stem) => stem.length >= 3 && spelled.startsWith(stem) && ENDING.test(spelled.slice(stem.length));
  if (!exact.length) exact = stemsWhere((_, stem) => isFormOf(stem));
  let near = typed.length >= 3 ? stemsWhere((word) => word.startsWith(typed)) : [];
  if (!STEMS.has(typed) && !near.length && typed.length >= 5) near = stemsWhere((word) => differsByOneSlip(word, typed));
  return new Map([...near.map((stem) => [stem, 0.5]), ...exact.map((stem) => [stem, 1])]);
}

const countOf = (term, stems) => stems.reduce((sum, stem) => sum + (term.get(stem) ?? 0), 0);
const hasPhrase = (terms, stems) => stems.some((_, start) => terms.every((term, step) => term.has(stems[start + step])));

// As in BM25, a word's later mentions count for less than its first, and more so in a long section.
function weightIn(section, term) {
  const mentions = countOf(term, section.inProse) + 0.3 * countOf(term, section.inCode);
  const length = 0.5 + (0.5 * section.inProse.length) / AVERAGE_LENGTH;
  return mentions / (mentions + 2 * length) + Math.min(1, countOf(term, section.inHeading) + countOf(term, section.inNames));
}

// The name defined in a section that the query asks for, and how surely, from 0 to 4. The very
// words beat other forms of them, and a glossary's choice of section beats a box's.
function definitionIn(section, query, words, terms) {
  let best = { sureness: 0 };
  for (const { name, meaning, words: named } of section.names) {
    const isAsked = named.length === terms.length && named.every((word, at) => terms[at].has(STEMS.get(word)));
    if (!isAsked) continue;
    const isSame = named.join() === words.join();
    const isWhole = named.every((word, at) => terms[at].get(STEMS.get(word)) === 1 || !STEMS.has(words[at]));
    const sureness = isWhole ? 1 + 2 * isSame + 0.5 * Boolean(meaning) + 0.25 * (name === query.trim()) : 0;
    if (sureness > best.sureness) best = { sureness, meaning };
  }
  return best;
}

// The sections that have the most of the words, best first. One that defines them leads.
function rank(query, words, terms) {
  const weights = SECTIONS.map((section) => terms.map((term) => weightIn(section, term)));
  const rarity = terms.map((_, at) => Math.log(1 + SECTIONS.length / (1 + weights.filter((row) => row[at]).length)));
  const hits = SECTIONS.map((section, row) => {
    let score = weights[row].reduce((sum, weight, at) => sum + weight * rarity[at], 0);
    if (hasPhrase(terms, section.inHeading) || hasPhrase(terms, section.inProse)) score *= 2;
    if (section.teaches) score *= 6; // A lecture explains what an assignment only asks about.
    // A page's opening only announces what its sections say. But "lecture 3" asks for the page.
    const namesPage = hasPhrase(terms, section.inHeading.slice(0, terms.length));
    if (section.opens_page) score *= namesPage ? 2 : 0.2;
    const definition = definitionIn(section, query, words, terms);
    return { section, score, ...definition, matched: definition.sureness ? terms.length : weights[row].filter(Boolean).length };
  });
  const most = Math.max(1, ...hits.map((hit) => hit.matched));
  return hits.filter((hit) => hit.matched === most).sort((a, b) => b.sureness - a.sureness || b.score - a.score);
}

function make(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function excerpt({ section, meaning }, terms) {
  const termsIn = (text) => terms.filter((term) => countOf(term, stemsOf(text))).length;
  const prose = [...section.prose, ...section.defines.map((defined) => defined.meaning)];
  const passages = meaning ? [meaning] : [...prose, ...section.code];
  const best = passages.reduce((kept, next) => (termsIn(next) > termsIn(kept) ? next : kept), passages[0] ?? "");
  const words = best.split(" ");
  const hit = Math.max(0, words.findIndex(termsIn));
  const [start, end] = [Math.max(0, hit - EXCERPT_WORDS.before), hit + EXCERPT_WORDS.after];
  const text = `${start ? "… " : ""}${words.slice(start, end).join(" ")}${end < words.length ? " …" : ""}`;
  const pieces = text.split(FORMULA).flatMap((piece, position) => {
    if (position % 2 && prose.includes(best)) {
      return Object.assign(make("span", piece.replaceAll(SPACE_IN_FORMULA, " ")), { className: "math inline" });
    }
    return piece.split(/([\p{L}\p{N}\p{M}-]+)/u).map((word) => (termsIn(word) ? make("mark", word) : word));
  });
  return make("p", ...pieces);
}

function summary(hits, terms) {
  if (!terms.length) return "";
  if (!hits.length) return "Nothing was found.";
  const sections = hits.length === 1 ? "1 section has" : `${hits.length} sections have`;
  const share = hits[0].matched < terms.length ? "some of these words" : "a match";
  return `${sections} ${share}.${hits.length > MOST_RESULTS ? ` Here are the best ${MOST_RESULTS}.` : ""}`;
}

function search(query) {
  const words = keyWords(query);
  const terms = words.map(meaningsOf);
  const hits = rank(query, words, terms);
  const results = document.querySelector(".results");
  MathJax.typesetClear([results]);
  results.replaceChildren();
  for (const hit of hits.slice(0, MOST_RESULTS)) {
    const { section } = hit;
    const link = Object.assign(make("a", section.heading), { href: section.address });
    results.append(make("li", link, make("small", section.opens_page ? "" : section.page), excerpt(hit, terms)));
  }
  const formulas = [...results.querySelectorAll(".math")];
  if (formulas.length) MathJax.typeset(formulas);
  document.querySelector(".found").textContent = summary(hits, terms);
}

MathJax.startup.promise.then(() => {
  const box = document.querySelector(".query");
  box.value ||= new URLSearchParams(location.search).get("q") ?? "";
  search(box.value);
  box.addEventListener("input", () => {
    history.replaceState(null, "", `?q=${encodeURIComponent(box.value)}`); // Back returns to this list.
    search(box.value);
  });
});
