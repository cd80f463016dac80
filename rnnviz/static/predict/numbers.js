// A number as people type it. It follows core/typed_numbers.py, because a published site has no Python to ask.

const LONGEST = 100;
const HINT = "Type one number, as in 0.03 or 0,03 or 3e-2 or 1/32 or 3%.";
const DECIMAL = String.raw`([-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+))(?:e([-+]?\d+))?`;
const NUMBER = new RegExp(`^${DECIMAL}(?:/${DECIMAL})?(%?)$`);

const decimal = (text) => Number(text.replace(",", "."));

// The text in ASCII, with no spaces, and with a power of ten as an exponent.
function tidied(typed) {
  return typed
    .replace(/[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+/g, "^$&")
    .replace(/([\p{Nd}.,])([½¼¾⅛])/gu, "$1 $2") // 1½ is not 11/2
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[−–]/g, "-")
    .replaceAll("⁄", "/")
    .replace(/^[\s=≈~]+|[\s=≈~]+$/g, "")
    .replace(/(\d)[ '_](?=\d{3}(?!\d))/g, "$1") // 12 500
    .replace(/ *([-+/*x×·^%e]) */g, "$1")
    .replace(/(?:[*x×·]|(^[-+]?))10(?:\^|\*\*)\(?([-+]?\d+)\)?$/, (_, sign, power) => `${sign === undefined ? "" : `${sign}1`}e${power}`);
}

// Without marks between thousands. One comma before three digits could also be a decimal point.
function ungrouped(text) {
  for (const [mark, point] of [",.", ".,"]) {
    if (!new RegExp(String.raw`^[-+]?[1-9]\d{0,2}(?:[${mark}]\d{3})+(?:[${point}]\d*)?$`).test(text)) continue;
    const joined = text.replaceAll(mark, "");
    if (text.length - joined.length > 1 || text.includes(point)) return joined;
    if (mark === ",") throw new Error(`${text} can be read in two ways. Type ${joined} or ${decimal(text)}.`);
  }
  return text;
}

// `log10` is that of the number's size, and holds even 1e-400, as a chart of gradients does. An Error holds a hint.
export function readNumber(typed) {
  const match = typed.length <= LONGEST && NUMBER.exec(ungrouped(tidied(typed)));
  const [, above, power = 0, below = "1", powerBelow = 0, percent] = match || [];
  if (!match || !decimal(below)) throw new Error(HINT);
  const [digits, exponent] = [decimal(above) / decimal(below), power - powerBelow - (percent ? 2 : 0)];
  return { value: digits && digits * 10 ** exponent, log10: Math.log10(Math.abs(digits)) + exponent, sign: Math.sign(digits), percent: Boolean(percent) };
}
