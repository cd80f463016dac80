import csv
import io
import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from rnnviz import export
from rnnviz.lessons import LESSONS
from rnnviz.serving.scene import Scene
from tests.lessons import VIEWS, brief, main_setting, other_value


def save(tab, panel, kind):
    section = tab.page.locator(f"[data-panel={panel}]")
    section.locator("summary").click()
    return tab.download(section.get_by_role("button", name=kind))


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def values_of(traces):
    """In the order of the file's rows."""
    return [value for trace in traces for row in trace["z"] or [trace["y"]] for value in row]


@pytest.mark.parametrize(("lesson", "view"), VIEWS)
def test_every_chart_saves_as_svg_png_and_csv(tab, lesson, view):
    tab.open(lesson, view=view, **brief(lesson))
    for panel, traces in tab.plotted().items():
        drawing = ElementTree.fromstring(save(tab, panel, "SVG"))
        assert drawing.findall(".//{*}path[@class='js-line']") or drawing.findall(".//{*}image")
        picture = save(tab, panel, "PNG")
        assert picture[1:4] == b"PNG" and struct.unpack(">II", picture[16:24]) == (1920, 1080)
        header, *rows = rows_of(save(tab, panel, "CSV"))
        column = 3 if traces[0]["z"] else 2
        expected = [value for value in values_of(traces[:1]) if value is not None]
        assert [float(row[column]) for row in rows if row[0] == traces[0]["name"] and row[column]] == expected
        assert {row[0] for row in rows} == {trace["name"] for trace in traces if trace["x"]}
        assert all(header)


def test_the_cell_diagram_and_a_table_save_too(tab):
    shown = tab.open("gates").page.locator("[data-now=forget]").first.text_content()
    assert shown in "".join(ElementTree.fromstring(save(tab, "diagram", "SVG")).itertext())
    assert f"{float(dict(rows_of(save(tab, 'diagram', 'CSV')))['forget']):.2f}" == shown
    rows = rows_of(save(tab.open("flow"), "table", "CSV"))
    assert rows[1][0] == "RNN" and f"{10 ** float(rows[1][1]):.2e}" == "5.47e-29"
    _, *rows = rows_of(save(tab.open("flow", view="length"), "table", "CSV"))
    assert len(rows) == 15 and all(f"{float(computed):.2e}" == printed for _, _, computed, printed in rows)


def test_text_in_a_csv_stays_text(tab):
    tab.open("scalar").page.evaluate(
        """async () => {
          const { src } = document.querySelector("script[src$='plotly.js']");
          const { saveMenu } = await import(new URL("save.js", src));
          const section = Object.assign(document.createElement("section"), { style: "position:relative;height:4em" });
          section.dataset.panel = "trial";
          section.append(saveMenu({ rows: () => [["=1+1", "@a", "-a", '"a",b', -1]] }, "trial", "trial"));
          document.querySelector(".board").prepend(section);
        }"""
    )
    assert rows_of(save(tab, "trial", "CSV")) == [["'=1+1", "'@a", "'-a", '"a",b', "-1"]]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_saves_as_an_offline_page_and_a_script(tab, new_tab, tmp_path, lesson):
    settings = {main_setting(lesson): other_value(lesson), **brief(lesson)}
    plotted = tab.open(lesson, **settings).plotted()
    tab.button("Save").click()
    (tmp_path / "saved.html").write_bytes(tab.download(tab.button("This view as one HTML file")))
    if export.has_script(lesson):
        script = tab.download(tab.button("A Python script for these settings")).decode()
        assert script == export.as_script(lesson, Scene.opening(lesson).but(**settings).settings)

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
