"""A lecturer's whole job: build a lecture in the browser, edit it as text, present it, and publish it."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from rnnviz.cli.main import main
from tests.browser.player import PlayerTab
from tests.browser.tab import computed
from tests.servers import serving

STEPS = [
    ("scalar", {"w": "0.5", "steps": "5"}),
    ("scalar", {"w": "1.1", "steps": "50", "activation": "tanh"}),
    ("flow", {"view": "verdict", "forget_bias": "3"}),
    ("flow", {"view": "factor", "steps": "30"}),
    ("clipping", {"seeds": "1", "updates": "30"}),
    ("clipping", {"view": "vector", "clip": "2"}),
    ("truncation", {"window": "8", "seeds": "1", "updates": "100"}),
    ("truncation", {"view": "sequence", "window": "5"}),
    ("lstm", {"view": "highway", "forget_gate": "0.9"}),
    ("lstm", {"view": "cell", "input_gate": "0.5"}),
]
SHOWN = """() => [".sentence", ".drawing"].flatMap((part) =>
  [...document.querySelectorAll(`.stage ${part}`)].map((each) => each.textContent))"""


def shown(tab):
    """Every number of the board: those of its charts, and the words of its sentence and its drawings."""
    return tab.plotted(), tab.page.evaluate(SHOWN)


def add_to_lecture(tab, count):
    tab.button("Add to lecture").click()
    expect(tab.page.locator(".added")).to_contain_text(f"step {count}.")


def by_clicker(player):
    """The title and the numbers of each step, in presenter mode."""
    player.play("present=1", 1)
    seen = []
    for number in range(1, len(STEPS) + 1):
        if player.at(number).veiled:
            player.click_on(number)
        seen.append((player.card.locator("h2").inner_text().split(maxsplit=4)[4], shown(player)))
        player.page.keyboard.press("PageDown")
    assert player.faults == []
    player.context.close()
    return seen


def test_ten_steps_over_five_lessons_are_the_same_when_built_presented_and_published(new_tab, browser, tmp_path):
    tab, built = new_tab(), []
    for count, (lesson, query) in enumerate([*STEPS, STEPS[0]], 1):
        built.append(shown(tab.visit(lesson, **query)))
        add_to_lecture(tab, count)
    page = tab.page
    page.get_by_role("link", name="Edit the lecture").click()
    assert [charts for charts, _ in built[:10]] == [computed(lesson, **query) for lesson, query in STEPS]
    assert len({str(each) for each in built}) == 10

    tab.button("Remove: step 11").click()
    titles = [f"Part {number}: *a* <b> & [c]" for number in range(1, 11)]
    for number, title in enumerate(titles, 1):
        page.get_by_label(f"Title of step {number}", exact=True).fill(title)
    tab.button("Move down: step 2").click()
    page.reload()
    text = tab.download(tab.button("Download the file")).decode()

    file = tmp_path / "week.md"
    edited = text.replace("Part 10", "The end").replace("## Part 2", "- [x] Yes\n- [ ] No\n\n## Part 2")
    file.write_bytes(edited.replace("\n", "\r\n").encode("utf-8-sig"))  # as Notepad saves it
    titles[9] = titles[9].replace("Part 10", "The end")
    expected = [(titles[at], built[at]) for at in (0, 2, 1, 3, 4, 5, 6, 7, 8, 9)]

    with serving(RNNVIZ_PREPARE="off", RNNVIZ_LECTURE=str(file)) as server:
        assert by_clicker(PlayerTab(browser, f"{server.url}/lecture")) == expected
    assert main(["publish", str(file), "--out", str(tmp_path / "site")]) == 0
    assert by_clicker(PlayerTab(browser, (tmp_path / "site" / "index.html").as_uri())) == expected


@pytest.fixture
def editor(browser, server):
    tab = PlayerTab(browser, f"{server.url}/lecture")
    tab.page.goto(f"{tab.url}#edit=1")
    yield tab
    tab.context.close()
    assert tab.faults == []


def titles_in(page):
    return page.locator(".draft input").evaluate_all("(boxes) => boxes.map((box) => box.value)")


def test_a_removal_can_be_undone_and_two_tabs_share_the_draft(editor):
    for number, title in enumerate("abc", 1):
        editor.button("Add a slide of text").click()
        editor.page.get_by_label(f"Title of step {number}").fill(title)
    editor.button("Remove: step 2").click()
    other = editor.context.new_page()
    other.goto(editor.page.url)
    other.get_by_label("Words of step 2").fill("The *last* one")
    expect(editor.page.get_by_label("Words of step 2")).to_have_value("The *last* one")
    editor.button("Undo remove").click()
    expect(other.locator(".draft li")).to_have_count(3)
    assert titles_in(other) == titles_in(editor.page) == ["a", "b", "c"]
    editor.page.get_by_role("link", name="Play it").click()
    expect(editor.at(1).click_on(2).click_on(3).card.locator("em")).to_have_text("last")


def test_a_draft_of_format_1_opens(editor):
    step = '{"id": "1-2", "title": "Small w", "link": "/scalar?w=0.5", "text": ""}'
    stored = f'{{"version": 1, "title": "T", "steps": [{step}]}}'
    editor.page.evaluate("(stored) => localStorage.setItem('rnnviz-draft', stored)", stored)
    link = urlsplit(editor.play("lecture=draft").page.get_by_role("link", name="Open the lesson").get_attribute("href"))
    assert (link.path, dict(parse_qsl(link.query))) == ("scalar", {"w": "0.5"})
