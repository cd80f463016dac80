"""Typed and pasted text is never lost, and the language page follows each key ahead of Streamlit's own report."""

import pytest
from playwright.sync_api import expect

from tests.browser.sketches import LINES
from tests.every_lesson import board_of, specs_of

# With the page's timers stopped the box never reports, so only a preview can change the board.
STOP_TIMERS = "window.realTimeout = setTimeout; window.setTimeout = (run, ms) => ms >= 400 ? 0 : realTimeout(run, ms)"


def shows(tab, **query):
    sentence = board_of("language", view="next", **query)["sentence"]
    tab.page.wait_for_function("(html) => document.querySelector('.sentence').shownHtml === html", arg=sentence)


def test_the_board_follows_the_keys_and_the_link_follows_a_pause(tab):
    box = tab.open("language", view="next").page.get_by_role("textbox", name="Text", exact=True)
    tab.page.evaluate(f"() => {{ {STOP_TIMERS} }}")
    box.press_sequentially(r"x = (1,\n <b>")
    shows(tab, text="x = (1,\n <b>")
    assert "text" not in tab.query

    tab.page.evaluate("() => { window.setTimeout = realTimeout }")
    box.press("2")
    assert tab.settle(text="x = (1,\n <b>2").query["text"] == "x = (1,\n <b>2"
    shows(tab, text="x = (1,\n <b>2")

    box.fill("y" * 1001)
    expect(tab.page.get_by_text("Not changed")).to_be_visible()
    shows(tab, text="x = (1,\n <b>2")


def test_the_cloud_of_gates_is_sketched_on_plotlys_axes(tab):
    tab.open("language", view="gates").page.get_by_role("textbox", name="Text", exact=True).fill("print(1)")
    sketched, plotted = tab.settle(text="print(1)").page.locator("[data-panel=saturation] .sketch").evaluate(LINES)
    assert "100%" in sketched["texts"] and sorted(sketched["texts"]) == sorted(plotted["texts"])


def paste(tab, box, text):
    """Through the clipboard, over whatever the box holds."""
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    box.click()
    tab.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    box.press("ControlOrMeta+a")
    box.press("ControlOrMeta+v")


def box_for(tab, lesson, setting):
    return tab.page.locator(f'[class*="st-key-{lesson}-{setting}-"] input[type=text]')


@pytest.mark.parametrize(
    ("lesson", "setting", "query"),
    [
        ("language", "text", {"view": "next"}),
        ("seq2seq", "text", {}),
        ("ctc", "frames", {}),
        ("recurrence", "sequence", {}),
    ],
)
def test_a_paste_over_the_limit_stays_with_the_limit_named_and_can_be_cut_down(tab, lesson, setting, query):
    limit, box = specs_of(lesson)[setting].high, box_for(tab.visit(lesson, **query), lesson, setting)
    paste(tab, box, "hello" * limit)
    expect(tab.page.get_by_role("alert")).to_contain_text(f"at most {limit} characters")
    tab.page.get_by_role("button", name="More").click()  # a further run of the page
    expect(tab.page.get_by_role("textbox", name="Seed", exact=True)).to_be_visible()
    tab.page.keyboard.press("Escape")
    expect(box).to_have_value("hello" * limit)
    box.fill("hell")
    tab.settle(**{setting: "hell"})
    expect(tab.page.get_by_role("alert")).to_have_count(0)


def test_pasted_lines_stay_lines_of_a_text_and_rows_of_a_matrix(tab):
    code = "if a:\n    b = '\\n'"
    paste(tab, box_for(tab.visit("language", view="next"), "language", "text"), code.replace("\n", "\r\n"))
    tab.settle(text=code)
    paste(tab, box_for(tab.visit("attention"), "attention", "q"), "1\t0\n0\t1\n2\t2\n3\t0\n")
    tab.settle(q="1 0; 0 1; 2 2; 3 0")


def test_escape_keeps_what_was_typed_into_the_larger_box(tab):
    tab.open("language", view="next").page.get_by_role("button", name="Paste").click()
    tab.page.get_by_role("textbox", name="Several lines").fill("a = 1\nb = 2")
    tab.page.keyboard.press("Escape")
    tab.settle(text="a = 1\nb = 2")
    expect(box_for(tab, "language", "text")).to_have_value(r"a = 1\nb = 2")
