r"""Equations, typeset on the server as MathML, so that a page needs no script and no network for them.

`\textcolor{forget}{f_t}` gives a symbol the colour that it has in the pictures. The names are those of `theme.COLOURS`.
"""

import re
from functools import lru_cache

from math_core import LatexError, LatexToMathML

from rnnviz.charts.theme import COLOURS

_CONVERTER = LatexToMathML(fancy_error=False)
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def _colour(found: re.Match[str]) -> str:
    code = COLOURS.get(found[1], found[1])
    return rf"{{\color[HTML]{{{code[1:]}}}" if code.startswith("#") else found[0]


@lru_cache(4096)
def typeset(latex: str, display: bool = False) -> str:
    """LaTeX as MathML, inline or with full-size fractions and sums. Raises ValueError for LaTeX with a mistake."""
    plain = re.sub(r"\\textcolor\{(#?\w+)\}\{", _colour, latex)
    plain = re.sub("[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda raised: f"^{{{raised[0].translate(_SUPERSCRIPTS)}}}", plain)
    plain = re.sub(r"(?<=\d),(?=\d{3}\b)", "{,}", plain).replace("–", r"\text{–}")
    try:
        mathml = _CONVERTER.convert_with_local_state(plain, displaystyle=False)
    except LatexError as error:
        raise ValueError(str(error).partition(": ")[2]) from None
    return mathml.replace("<math>", '<math displaystyle="true">', 1) if display else mathml


def coloured(latex: str, colour: str) -> str:
    """LaTeX in a colour, given by its name in the theme or as #rrggbb."""
    return rf"\textcolor{{{colour}}}{{{latex}}}"


def equation(*pieces: str, caption: str = "") -> str:
    """One line of a board's `worked`, with a caption in HTML. On a narrow screen it breaks between the pieces.

    Numbers go in as `notation` prints them: 5.47×10⁻²⁹, −0.5 and 3,325 are all understood.
    """
    typeset_pieces = " ".join(typeset(piece, display=True) for piece in pieces)
    return f'<p class="equation">{typeset_pieces}{f"<small>{caption}</small>" * bool(caption)}</p>'


def folded(summary: str, html: str) -> str:
    """HTML that stays closed until it is asked for, such as computed figures that only an instructor needs."""
    return f"<details><summary>{summary}</summary>{html}</details>"
