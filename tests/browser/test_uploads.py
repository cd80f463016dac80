"""A visitor's own files on the workbench: in, out, and out of everyone else's reach."""

from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from torch import nn

from tests.browser.test_views import serious_faults
from tests.inspection.saving import made, saved, state

QUICK = {"updates": 4, "seeds": 1, "hidden": 4}
WAVE = (50 + 10 * np.sin(np.arange(100) / 2)).round(2)
TABLE = "Year;Other;Level\n" + "".join(f"{1900 + at};{at % 3};{value}\n" for at, value in enumerate(WAVE))


def choose(tab, question, answer):
    tab.page.get_by_role("combobox", name=question).click()
    tab.page.get_by_role("option", name=answer, exact=True).click()


def note(tab):
    return tab.page.locator(".board .note")


@pytest.fixture
def own_tab(tab):
    """The tests share a tab, which a new page load rids of its files."""
    yield tab
    tab.page.goto("about:blank")


def test_a_series_is_trained_on_saved_and_opened_again_and_no_link_carries_it(own_tab, server):
    tab = own_tab.visit("workbench", source="data", **QUICK)
    cached, asked = server.status()["cache_bytes"], []
    tab.upload("data", "secret.csv", TABLE.replace(".", ",").encode("utf-16"))
    choose(tab, "Which column", "Level")
    expect(note(tab)).to_contain_text("The last 20 of 100 steps")
    stops = []  # which are made with no file, and would cover the visitor's own result
    tab.page.on("request", lambda request: "/_rnnviz/stops/workbench" in request.url and stops.append(request.url))
    tab.settle().slider("hidden").focus()
    tab.page.evaluate("fetch('_rnnviz/status')")
    assert stops == []
    np.testing.assert_allclose(tab.settle().trace("predictions", "true")["y"], WAVE[55:], rtol=1e-6)
    tab.open_files()
    expect(tab.page.get_by_role("region", name="The first rows")).to_contain_text("1902")
    choose(tab, "Which way does time run", "bottom-up")
    expect(note(tab)).to_contain_text("line 101 is the oldest")
    np.testing.assert_allclose(tab.settle().trace("predictions", "true")["y"], WAVE[::-1][55:], rtol=1e-6)

    computed = server.status()["parts_computed"]
    tab.page.get_by_role("radio", name="Diagnosis", exact=True).click()
    findings = tab.settle(view="diagnosis").page.locator("[data-panel=findings] .body").inner_text()
    assert server.status()["parts_computed"] == computed

    tab.button("Save").click()
    tab.page.on("download", lambda download: asked.append(download.url))
    model = tab.download(tab.button("The model after 0 updates, as safetensors"))  # 4 are too few to be kept
    assert b"What the measurements say" in tab.download(tab.button("This view as one HTML file"))
    assert [urlsplit(url).scheme for url in asked] == ["blob", "blob"]
    tab.page.keyboard.press("Escape")

    tab.upload("model", "secret.safetensors", model)
    expect(note(tab)).to_contain_text("The model is secret.safetensors. The input is secret.csv.")
    assert tab.page.locator("[data-panel=findings] .body").inner_text() == findings
    assert tab.query == {name: str(value) for name, value in QUICK.items()} | {"source": "model", "view": "diagnosis"}
    assert server.status()["cache_bytes"] == cached and "secret" not in server.log()

    with tab.context.new_page() as other:  # with the same cookies, even
        other.goto(tab.page.url)
        expect(other.locator(".board")).to_contain_text("the file did not come along")


def test_a_model_is_asked_about_and_bad_files_leave_the_page_working(own_tab):
    tab = own_tab.visit("workbench", source="model")
    content = saved({"model": state(encoder=made(nn.RNN, 3, 4, 2), decoder=made(nn.GRU, 3, 4))})
    tab.upload("model", "**a** $b$.pt", content[:-100])
    expect(tab.page.get_by_role("alert").filter(has_text="truncated")).to_contain_text("**a** $b$.pt")
    tab.upload("model", "a.pt", content)
    choose(tab, "several recurrent modules", "model.encoder")
    choose(tab, "tanh or ReLU", "relu")
    expect(note(tab)).to_contain_text("ReLU, on 200 steps of normal noise")
    expect(tab.page.get_by_role("radio", name="GRU")).to_have_count(0)
    assert tab.page.locator("[data-panel=findings] a[href=jacobians]").count() and serious_faults(tab.page) == []

    tab.upload("input", "x.csv", b"0.5,1.5\n2.5,0.5")
    expect(tab.page.get_by_role("alert").filter(has_text="x.csv")).to_contain_text("takes 3 inputs")
    tab.upload("input", "x.csv", b"0.5,1.5,3.5\n2.5,0.5,1.5")
    expect(note(tab)).to_contain_text("on 2 steps of data")

    tab.open_files()
    tab.page.get_by_role("textbox", name="Or paste").fill("<b>$x$ ** 🙂 жук " * 20 + "é")
    tab.button("Use what is pasted").click()
    expect(tab.page.locator(".typed").first).to_contain_text("<b>$x$ ** 🙂 жук �")
    tab.open_files()
    tab.page.locator(".st-key-remove-data button").click()
    expect(tab.page.locator(".board")).to_contain_text("No data of yours is open")


def test_a_large_table_is_read_while_the_page_waits_and_a_wide_one_leaves_it_in_place(own_tab):
    tab = own_tab.visit("workbench", source="data", **QUICK)
    rows = "".join(f"{at % 7}.5,{at % 5}.25,{at % 3}.75\n" for at in range(150_000))
    tab.upload("data", "long.csv", f"Other,Level,Last\n{rows}".encode())
    choose(tab, "Which column", "Level")
    expect(note(tab)).to_contain_text("of 150,000 steps")
    expect(tab.page.get_by_role("status").filter(has_text="long.csv")).to_have_count(0)

    tab.upload("data", "wide.csv", (b"1.5," * 89_999 + b"1.5\n") * 20)
    expect(tab.page.get_by_role("alert").filter(has_text="wide.csv")).to_contain_text("90,000 columns")
    expect(note(tab)).to_contain_text("of 150,000 steps")
