from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from rnnviz import export
from rnnviz.lessons import LESSONS
from rnnviz.serving.scene import Scene
from tests.lessons import brief, main_setting, other_value


def test_the_cell_diagram_and_a_table_save_too(tab):
    shown = tab.open("gates").page.locator("[data-now=forget]").first.text_content()
    assert shown in "".join(ElementTree.fromstring(tab.save("diagram", "SVG")).itertext())
    assert f"{float(dict(tab.saved_rows('diagram'))['forget']):.2f}" == shown
    rows = tab.open("flow").saved_rows("table")
    assert rows[1][0] == "RNN" and f"{10 ** float(rows[1][1]):.2e}" == "5.47e-29"
    _, *rows = tab.open("flow", view="length").saved_rows("table")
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
    assert tab.saved_rows("trial") == [["'=1+1", "'@a", "'-a", '"a",b', "-1"]]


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
