"""Numbers as people type them. Settings, matrices and the quiz's answers are all read here."""

import math
import re
import unicodedata

LONGEST = 100
HINT = "Type one number, as in 0.03125 or 0,03125 or 3.1e-2 or 1/32."
_DECIMAL = r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?"
_NUMBER = re.compile(rf"({_DECIMAL})(?:/({_DECIMAL}))?(%?)", re.ASCII)
_GROUPED = r"[-+]?[1-9]\d{{0,2}}(?:\{0}\d{{3}})+(?:\{1}\d*)?"  # by the first mark, with the second as the point


class Ambiguous(ValueError):
    """The text has two meanings, and the message says how to type each."""


def _tidied(typed: str) -> str:
    """The text in ASCII, with no spaces, and with a power of ten as an exponent."""
    text = re.sub("(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])(?<![⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "^", typed)
    text = re.sub(r"(?<=[\d.,])([½¼¾⅛])", r" \1", text)  # 1½ is not 11/2
    text = unicodedata.normalize("NFKC", text).lower().translate(str.maketrans("−–⁄", "--/")).strip().strip(" =≈~")
    text = re.sub(r"(?<=\d)[ '_](?=\d{3}(?!\d))", "", text)  # 12 500
    text = re.sub(r" *([-+/*x×·^%e]) *", r"\1", text)
    return re.sub(r"(?:[*x×·]|(^[-+]?))10(?:\^|\*\*)\(?([-+]?\d+)\)?$", _as_exponent, text)


def _as_exponent(match: re.Match[str]) -> str:
    """3×10^-2 as 3e-2, and 10^-2 alone as 1e-2."""
    return f"{'' if match[1] is None else match[1] + '1'}e{match[2]}"


def _decimal(text: str) -> float:
    return float(text.replace(",", "."))


def _ungrouped(text: str, whole: bool) -> str:
    """The text without marks between thousands. One mark before three digits could also be a decimal point."""
    for mark, point in ",.", ".,":
        if not re.fullmatch(_GROUPED.format(mark, point), text):
            continue
        joined = text.replace(mark, "")
        if text.count(mark) > 1 or point in text:
            return joined
        if whole and (mark == "," or not text.endswith("000")):  # a count has no fraction
            return joined
        if whole or mark == ",":
            raise Ambiguous(f"{text} can be read in two ways. Type {joined} or {_decimal(text):g}.")
    return text


def read_number(typed: str, whole: bool = False) -> float:
    """One finite number. `whole` says that it is a count, which settles what 1,000 means. A ValueError holds a hint."""
    match = len(typed) <= LONGEST and _NUMBER.fullmatch(_ungrouped(_tidied(typed), whole))
    divisor = match and _decimal(match[2] or "1") * (100 if match[3] else 1)
    if not match or not divisor or not math.isfinite(value := _decimal(match[1]) / divisor):
        raise ValueError(HINT)
    return value


def words_of_rows(typed: str) -> list[list[str]]:
    """The text of each number in a table that has semicolons between its rows.

    Where spaces alone keep numbers apart, a comma between digits is a decimal comma. Otherwise commas keep them apart,
    unless each could just as well be a decimal comma, as in 0,5. Rows may differ in this, if their lengths then agree.
    """
    rows = [row.strip().rstrip(",") for row in typed.split(";")]
    by_comma = [words for row in rows if (words := row.replace(",", " ").split())]
    by_space = [words for row in rows if (words := re.sub(r",(?!\S)", " ", row).split())]
    spaced = [row for row in rows if re.search(r"[^\s,]\s+[^\s,]", row)]
    if spaced and "," not in "".join(spaced) and len(set(map(len, by_comma))) == 1:  # as in 1,0; 0 1
        return by_comma
    if by_comma == by_space or spaced:
        return by_space
    with_commas = [word for words in by_space for word in words if "," in word]
    if all(_NUMBER.fullmatch(_tidied(word)) for word in with_commas):
        word = with_commas[0]
        raise Ambiguous(
            f"{word} can be read in two ways. Type {word.replace(',', '.')} for one number, or "
            f"{word.replace(',', ' ').strip()} for two."
        )
    return by_comma
