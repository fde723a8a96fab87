// Numbers, names and times, as people read and type them.

export const points = (number) => (number == null ? "–" : String(+number.toFixed(3)));
export const signed = (number) => (number < 0 ? "−" : "+") + points(Math.abs(number));
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const who = ({ name, student }) => (name ? `${name} (${student})` : student);

/** A decision that was sent to the desk, in a line. */
export function describe({ score, on_screen, comment, accepts, restore }) {
  const given = score ?? on_screen;
  const said = [given != null && `score ${points(given)}`, given == null && accepts && "the automatic score", comment && `“${comment}”`];
  return said.filter(Boolean).join("; ") || (restore === undefined ? "no score" : "an undo");
}

export function when(time) {
  const style = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  return new Date(time).toLocaleString(undefined, style);
}

/** The number in "0.5", "0,5", ".5", "1/2" or "½", with any sign. NaN if the text is none. */
export function readNumber(text) {
  const plain = text.replace(/(?<=\d)(?=[¼½¾])/, " ").normalize("NFKC").trim()
    .replace(",", ".").replace("⁄", "/").replace(/^[−–]/, "-");
  const found = /^([-+]?) *(?:(\d+\.?\d*|\.\d+)|(?:(\d+) +)?(\d+)\/([1-9]\d*))$/.exec(plain);
  if (!found) return NaN;
  const [, sign, decimal, whole = 0, above, below] = found;
  const size = decimal ? Number(decimal) : Number(whole) + above / below;
  return sign === "-" && size ? -size : size;
}
