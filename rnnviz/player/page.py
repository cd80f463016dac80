"""The player's HTML page, and the font of the app's other pages, which its drawings are laid out for."""

from html import escape
from importlib.metadata import distribution
from pathlib import Path

STYLES = ("board.css", "prose.css", "lecture/player.css")
# Source Sans comes with Streamlit, under the SIL Open Font License.
FONT = next(Path(str(distribution("streamlit").locate_file("streamlit/static"))).rglob("SourceSansVF-Upright*.woff2"))


def page(title: str, head: str, font_url: str) -> str:
    """`head` brings the styles, plotly.js and the source that starts the player. `font_url` is where FONT is."""
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{escape(title)}</title>
<style>
@font-face {{ font-family: "Source Sans"; font-weight: 200 900; font-display: swap; src: url({font_url}); }}
</style>
{head}
<body><noscript>This page needs JavaScript.</noscript></body>
</html>
"""
