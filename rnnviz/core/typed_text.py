"""What a visitor typed, made fit for a model that knows only some symbols and reads only so many."""

from collections.abc import Container, Sequence


def readable_part(
    typed: Sequence[str], known: Container[str], most: int, example: Sequence[str], noun: str
) -> tuple[list[str], str]:
    """The letters or words to read, and a notice of what was changed, in plain text. Nothing left means the example."""
    kept = [symbol for symbol in typed if symbol in known]
    unknown = " ".join(dict.fromkeys(symbol for symbol in typed if symbol not in known))
    notices = {
        f"Skipped as unknown: {unknown[:30]}{'…' * (len(unknown) > 30)}.": unknown,
        f"Only the first {most} {noun}s are used.": len(kept) > most,
        f"With no {noun}s to read, the example stands in.": not kept,
    }
    return kept[:most] or list(example), " ".join(notice for notice, applies in notices.items() if applies)


def letters_of(text: str) -> str:
    """The text in lower case, without spaces."""
    return "".join(text.lower().split())
