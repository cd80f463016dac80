"""Works out the arithmetic that a page prints, from the printed text alone, as a student with a calculator would."""

import ast
import math
import re
from decimal import Decimal
from html import unescape
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
from scipy.special import softmax

RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
KNOWN = {"tanh": np.tanh, "softmax": softmax, "sqrt": math.sqrt, "C": math.comb, "inf": math.inf, "vector": np.array}
KNOWN |= {"ln": math.log, "log2": math.log2, "min": min, "max": max}
SUPERSCRIPTS = str.maketrans("−0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SIGNS = {"=": " = ", "≈": " ≈ ", "+": " + ", ",": ", ", "⋅": "·", "\u00a0": " "}


def _on_one_line(node):
    """A MathML element as it would be typed."""
    match node.tag, [_on_one_line(child) for child in node]:
        case "mfrac", [above, below]:
            return f"C({above}, {below})" if node.get("linethickness") == "0" else f"(({above})/({below}))"
        case "msqrt", inside:
            return f"sqrt({''.join(inside)})"
        case "msup", [base, power]:
            return base + (power.translate(SUPERSCRIPTS) if re.fullmatch(r"−?\d+", power) else f"<sup>{power}</sup>")
        case "msub", ["log", "2"]:
            return "log₂"
        case "msub" | "msubsup" | "munder" | "munderover", [base, *indices]:
            return f"{base}<sub>{''.join(indices)}</sub>"
        case _, []:
            thousands = node.text == "," and node.get("rspace") == "0"
            return "," if thousands else SIGNS.get(node.text, node.text or "")
        case _, parts:
            return "".join(parts)


def without_mathml(html):
    """The HTML with each typeset equation written on one line, such as 2·3² = 18."""

    def written(found):
        text = _on_one_line(ElementTree.fromstring(found[0].replace("&ApplyFunction;", " ")))
        return re.sub(r",(?!\d{3}(?!\d))", ", ", re.sub(r"(?<=[a-zσ₂]) \(", "(", text))

    return re.sub(" +", " ", re.sub("<math.*?</math>", written, html)).replace('<p class="equation">', "<p>")


def lines_of(html):
    """Each paragraph as Python would write it. Small print is left out."""
    html = re.sub("<small>.*?</small>", "", without_mathml(html)).replace("<sup>", "**(").replace("</sup>", ")")
    for paragraph in html.replace("<sub>", "_").split("</p>"):
        text = re.sub(r"(?<=\d),(?=\d{3})", "", unescape(re.sub("<.*?>", "", paragraph)))
        text = re.sub("×10([⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+)", lambda power: f"e{power[1].translate(RAISED)}", text)
        text = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: f"**{power[0].translate(RAISED)}", text)
        text = re.sub(rf"({NUMBER})%", r"\1e-2", re.sub(r"√(\d+)", r"sqrt(\1)", text))
        text = re.sub(rf"(ln|log2) ({NUMBER})", r"\1(\2)", text.replace("log₂", "log2"))
        yield text.translate(str.maketrans("−×·", "-**")).replace("∞", "inf").replace("…", "more")


def value_of(text):
    """None unless the text is all numbers."""
    text = re.sub(r"(?<!\w)\(([^()]*,[^()]*)\)", r"vector([\1])", text)
    text = re.sub(r"softmax\(([^()]*)\)", r"softmax([\1])", text)
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except SyntaxError:
        return None
    names = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    if names - KNOWN.keys() or isinstance(tree.body, ast.Tuple) or not re.search(r"\d|inf", text):
        return None
    return np.ravel(eval(compile(tree, "<page>", "eval"), dict(KNOWN))).astype(float)


def slack(printed):
    """Half a unit in the last place. Zeros that were dropped count as places: two, or three significant digits."""
    number = Decimal(printed)
    last = number.as_tuple().exponent
    if abs(number) >= 1000 and "e" not in printed:  # 7,810 may have three digits
        last = min(number.normalize().as_tuple().exponent, number.adjusted() - 2)
    return 0.5 * 10.0 ** min(last, max(-2, number.adjusted() - 2)) * (1 + 1e-6)


def equations(html):
    """Each pair of sides of an = that are both all numbers."""
    for line in lines_of(html):
        for clause in re.split(r"[:;] |,? (?:so|is|by|and) |, (?=[a-z]{2})|\. |(?<=\d) (?=[a-z])", line):
            for left, right in pairwise(side.strip(" .") for side in clause.split(" = ")):
                if left.startswith("tanh(") and right.startswith("tanh("):
                    left, right = left[4:], right[4:]
                if value_of(left) is not None and value_of(right) is not None:
                    yield left, right


def checked(html):
    """Asserts that every equation works out to the digits of its right side, and gives how many there are."""
    found = list(equations(html))
    for left, right in found:
        allowed = [slack(number) for number in re.findall(NUMBER, right)]
        assert (np.abs(value_of(left) - value_of(right)) <= allowed).all(), f"{left} = {right}, not {value_of(left)}"
    return len(found)
