"""What a board says when it could not use all that a visitor typed."""

from html import escape


def noticed(notice: str, sentence: str, advice: str = "") -> str:
    """The sentence, after the notice and the advice if there is a notice. The notice is plain text."""
    return " ".join(filter(None, [f"<b>{escape(notice)}</b>", advice, sentence])) if notice else sentence
