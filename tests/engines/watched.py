"""Runs the app with `watch.js` first in its page, since WebKit's driver can neither read a console nor add a script."""

from pathlib import Path

from rnnviz.cli import main as cli
from rnnviz.ui import assets


def watched(page):
    return page.replace(
        "<head>", f"<head><script>{Path(__file__).with_name('watch.js').read_text('utf-8')}</script>", 1
    )


if __name__ == "__main__":
    assets._PAGE = watched(assets._PAGE)
    cli.main()
