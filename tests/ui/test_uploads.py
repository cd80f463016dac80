from types import SimpleNamespace

import pytest

from rnnviz.serving.limits import Limits
from rnnviz.ui import uploads
from tests.ui.test_pages import finished, opened


@pytest.mark.parametrize("switch", ["on", "off"])
def test_with_uploads_off_there_is_nowhere_to_upload_or_paste(monkeypatch, switch):
    monkeypatch.setattr(uploads, "pool", lambda: SimpleNamespace(limits=Limits(uploads=switch)))
    app = opened("workbench", source="data")
    app.session_state["visit"].files_open = True
    said = finished(app.run())["panels"][0]["title"]
    offered = said, len(app.get("file_uploader")), len(app.text_area)
    assert offered == {"on": ("No data of yours is open", 3, 1), "off": ("Uploads are off", 0, 0)}[switch]
