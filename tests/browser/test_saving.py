import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from rnnviz import export
from rnnviz.serving.scene import Scene
from tests.every_lesson import as_float32, brief, main_setting, other_value


@pytest.mark.parametrize(("lesson", "view"), [("clipping", "training"), ("scalar", "map"), ("gates", "inside")])
def test_every_chart_saves_as_svg_png_and_csv(tab, lesson, view):
    plotted = tab.visit(lesson, view=view, **brief(lesson)).plotted()
    picture = tab.save(next(iter(plotted)), "PNG")  # any chart's SVG, painted; one is enough, as it takes seconds
    assert picture[1:4] == b"PNG" and struct.unpack(">II", picture[16:24]) == (1920, 1080)
    for panel, traces in plotted.items():
        drawing = ElementTree.fromstring(tab.save(panel, "SVG"))
        assert drawing.findall(".//{*}path[@class='js-line']") or drawing.findall(".//{*}image")
        (header, *rows), first = tab.saved_rows(panel), traces[0]
        column = 3 if first["z"] else 2
        saved = [float(row[column]) for row in rows if row[0] == first["name"] and row[column]]
        expected = [value for row in first["z"] or [first["y"]] for value in row if value is not None]
        assert (as_float32(saved) if first["z"] else saved) == expected
        assert {row[0] for row in rows} == {trace["name"] for trace in traces if trace["x"]}
        assert all(header)


def test_the_cell_diagram_and_a_table_save_too(tab):
    shown = tab.open("gates").page.locator("[data-now=forget]").first.text_content()
    saved = "".join(ElementTree.fromstring(tab.save("diagram", "SVG")).itertext())
    assert shown in saved and tab.page.locator("[data-panel=diagram] h2").text_content() in saved
    assert f"{float(dict(tab.saved_rows('diagram'))['forget']):.2f}" == shown
    rows = tab.open("flow").saved_rows("table")
    assert rows[1][0] == "RNN" and f"{10 ** float(rows[1][1]):.2e}" == "5.47e-29"
    _, *rows = tab.open("flow", view="length").saved_rows("table")
    assert [f"{float(value):.2e}" for value in rows[-1][1:]] == ["5.47e-29", "5.27e-18", "3.12e-03"]


def test_text_in_a_csv_stays_text(tab):
    tab.open("scalar").page.evaluate(
        """async () => {
          const { src } = document.querySelector("script[src$='plotly.js']");
          const { saveMenu } = await import(new URL("../save.js", src));
          const section = Object.assign(document.createElement("section"), { style: "position:relative;height:4em" });
          section.dataset.panel = "trial";
          section.append(saveMenu({ rows: () => [["=1+1", "@a", "-a", '"a",b', -1]] }, "trial", "trial"));
          document.querySelector(".board").prepend(section);
        }"""
    )
    assert tab.saved_rows("trial") == [["'=1+1", "'@a", "'-a", '"a",b', "-1"]]


@pytest.mark.parametrize("lesson", ["clipping", "gates"])
def test_a_lesson_saves_as_an_offline_page_and_a_script(tab, new_tab, tmp_path, lesson):
    settings = {main_setting(lesson): other_value(lesson), **brief(lesson)}
    plotted = tab.open(lesson, **settings).plotted()
    tab.button("Save").click()
    tab.page.route("**/media/**", lambda route: route.fulfill(status=404))  # as when two other visitors have moved
    (tmp_path / "saved.html").write_bytes(tab.download(tab.button("This view as one HTML file")))
    if export.has_script(lesson):
        script = tab.download(tab.button("A Python script for these settings")).decode()
        assert script == export.as_script(lesson, Scene.opening(lesson).but(**settings).settings)
    tab.page.unroute("**/media/**")

    offline = new_tab(offline=True)
    offline.page.goto((tmp_path / "saved.html").as_uri())
    offline.page.wait_for_selector(".main-svg")
    assert offline.plotted() == plotted
    assert offline.page.locator(".sentence").inner_text() == tab.page.locator(".sentence").inner_text()
    if tab.page.locator(".player").count():
        title = offline.page.locator("[data-panel=diagram] h2")
        before = title.inner_text()
        offline.button("Play").click()
        expect(title).not_to_have_text(before)
