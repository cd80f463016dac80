"""A lecture as homework: kept in the student's browser, and handed in as one file."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.player import PlayerTab

HOMEWORK = """# Homework 3

## Five steps
/scalar?view=distance&w=0.5&steps=5

- [ ] About half
- [x] About 3%

## Twenty steps
/scalar?view=distance&w=0.5&steps=20

## Why?
Explain it in your own words.
"""
SLOPE_STEP = "## Slope\n/attention?view=softmax&d_k=256&divisor=root#slope,d_k,divisor\n"
ANSWER = "It shrinks <script>alert(1)</script> & so on"


@pytest.fixture
def student(browser, server):
    tab = PlayerTab(browser, f"{server.url}/lecture")
    yield tab
    tab.context.close()
    assert tab.faults == []


def begin(student, text=HOMEWORK):
    student.open_file(text).at(1).button("Homework").click()
    return student.at(1)


def handed_in(student, tmp_path):
    student.button("Hand in").click()
    student.page.get_by_label("Your name").fill("Ana <b>")
    (tmp_path / "work.html").write_bytes(student.download(student.button("Save the file")))
    page = student.context.new_page()
    page.on("console", lambda message: student.faults.append(message.text))
    page.goto((tmp_path / "work.html").as_uri())
    return page


def test_work_outlasts_a_reload_and_is_handed_in_with_its_charts(student, tmp_path):
    begin(student)
    sent = []
    student.page.on("request", lambda request: sent.append(f"{request.url} {request.post_data}"))
    student.button("About half").click()
    student.page.get_by_label("Your prediction, as a number").fill("0,4321")
    student.button("Show").click()
    student.page.get_by_label("Your answer").fill(ANSWER)
    student.page.reload()
    assert not student.at(1).veiled
    expect(student.page.get_by_label("Your answer")).to_have_value(ANSWER)
    expect(student.page.get_by_role("button", name="About half")).to_be_disabled()
    student.button("Next").click()
    assert student.at(2).veiled
    expect(student.page.get_by_label("Your answer")).to_have_value("")

    page = handed_in(student, tmp_path)
    first, second, _ = page.locator("article").all()
    expect(page.locator("body")).to_contain_text("Ana <b>")
    for words in ("About half", "0,4321", ANSWER, "0.03125"):
        expect(first).to_contain_text(words)
    chart = first.locator("img").first
    assert chart.evaluate("(image) => image.naturalWidth") > 0
    assert "0,4321" in chart.evaluate("(image) => decodeURIComponent(image.src)")  # the prediction is drawn in it
    assert second.locator("img").count() == page.locator("script").count() == 0  # its result was not opened
    assert page.locator('meta[name="rnnviz-homework-format"]').get_attribute("content") == "1"
    assert sent and not any(re.search(r"shrinks|(\.|,|%2C)4321", each) for each in sent)  # a port may hold the digits


def test_the_file_has_the_chosen_equation_and_the_result_that_was_predicted(student, tmp_path):
    begin(student, HOMEWORK.replace("About half", r"$\sqrt{w}$")).page.locator(
        ".prediction .choices button"
    ).first.click()
    student.page.get_by_label("Your prediction, as a number").fill("0.0321")
    student.button("Show").click()
    student.slider("w").press("ArrowRight")
    first = handed_in(student.settle(w=0.55), tmp_path).locator("article").first
    assert first.locator(".given msqrt").count() == 1
    predicted, later = first.inner_text().split("After moving")
    assert "w=0.5&" in predicted and "0.03125" in predicted and "w=0.55" in later
    charts = first.locator("img").evaluate_all("(images) => images.map(({ src }) => decodeURIComponent(src))")
    assert "0.0321" in charts[0] and "0.0321" not in charts[-1]


def test_a_number_is_handed_in_on_the_chart_that_the_step_points_at(student, tmp_path):
    begin(student, SLOPE_STEP).page.get_by_label("Your prediction, as a number").fill("0.4321")
    student.button("Show").click()
    shown = student.at(1).page.locator(".chart").evaluate_all("(all) => all.map((each) => each.textContent)")
    images = handed_in(student, tmp_path).locator("img")
    saved = images.evaluate_all("(images) => images.map(({ src }) => decodeURIComponent(src))")
    assert ["0.4321" in each for each in saved] == ["0.4321" in each for each in shown] == [False, True]


def test_a_step_with_a_new_link_keeps_its_answer_and_asks_for_a_new_prediction(student, tmp_path):
    begin(student).button("About half").click()
    student.button("Show").click()
    student.page.get_by_label("Your answer").fill("It shrinks")
    assert begin(student, HOMEWORK.replace("w=0.5&steps=5", "w=1.5&steps=5")).veiled
    expect(student.button("About half")).to_have_attribute("aria-pressed", "false")
    student.button("Show").click()
    expect(student.page.get_by_label("Your answer")).to_have_value("It shrinks")
    assert handed_in(student, tmp_path).locator("body").inner_text().count("It shrinks") == 1


def test_answers_outlast_an_edit_of_the_lecture(student, tmp_path):
    begin(student).page.get_by_label("Your answer").fill("first")
    student.button("Show").click()
    student.button("Next").click()
    student.at(2).page.get_by_label("Your answer").fill("second")
    begin(student, HOMEWORK.replace("## Five steps", "## New\n\n## Five steps").replace("Twenty steps", "20 steps"))
    student.button("Next").click()
    expect(student.at(2).page.get_by_label("Your answer")).to_have_value("first")
    expect(handed_in(student, tmp_path).locator("article").last).to_contain_text("second")


def test_steps_with_one_title_and_reordered_choices_keep_what_the_student_gave(student):
    first, second = (f"## Same\n/scalar?w={w}\n\n- [ ] Up\n- [x] Down\n\n" for w in (0.5, 0.6))
    begin(student, first + second).button("Up").click()
    student.page.get_by_label("Your answer").fill("for 0.5")
    begin(student, second + first.replace("- [ ] Up\n- [x] Down", "- [x] Down\n- [ ] Up"))
    expect(student.page.get_by_label("Your answer")).to_have_value("")
    student.button("Show").click()
    student.button("Next").dblclick()
    assert student.at(2).veiled  # the second click did not use up the question
    expect(student.page.get_by_label("Your answer")).to_have_value("for 0.5")
    expect(student.button("Up")).to_have_attribute("aria-pressed", "true")


def test_two_tabs_share_the_work_and_a_link_to_a_lesson_stays_homework(student):
    other = student.play("lecture=scalar&homework=1").context.new_page()
    other.goto(student.page.url)
    other.get_by_label("Your answer").fill("from the other tab")
    expect(student.page.get_by_label("Your answer")).to_have_value("from the other tab")
    other.evaluate("document.body.insertAdjacentHTML('afterbegin', '<a href=\"#lecture=flow\">On</a>')")
    other.get_by_role("link", name="On", exact=True).click()
    expect(other.locator("h1")).to_contain_text("Gradient flow")
    expect(other.get_by_label("Your answer")).to_be_visible()


def test_a_browser_that_stores_nothing_says_so_and_still_hands_in(student, tmp_path):
    begin(student).page.evaluate(
        "() => { Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }; }"
    )
    student.page.get_by_label("Your answer").fill(ANSWER)
    expect(student.page.locator(".problems")).to_contain_text("Hand in")
    student.button("Homework").click()
    student.button("Homework").click()
    expect(handed_in(student, tmp_path).locator("article").first).to_contain_text(ANSWER)
