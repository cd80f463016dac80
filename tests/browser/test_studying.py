import re

from playwright.sync_api import expect

from rnnviz.study.exercises import EXERCISES
from tests.browser.tab import computed


def test_an_exercise_shows_nothing_until_a_prediction_is_made(tab):
    page = tab.go("exercises", exercise="gru").page
    for name, prediction, verdict in (("gru", 0, "The answer: The default LSTM"), ("tanh", 0, "As you predicted")):
        exercise = EXERCISES[name]
        page.get_by_role("radio", name=exercise.label).click()
        expect(page.locator(".st-key-question")).to_have_text(exercise.question)
        expect(tab.button("Run it")).to_be_disabled()
        expect(page.locator(".plot")).to_have_count(0)
        page.get_by_text(exercise.choices[prediction], exact=True).click()
        tab.button("Run it").click()
        expect(page.locator(".sentence")).to_contain_text(verdict)
        expect(page.locator(".predicted")).to_contain_text(exercise.choices[prediction])
        assert tab.settle().plotted() == computed(exercise.shown.lesson, **exercise.shown.query)
        assert tab.query == {"exercise": name} and tab.bottom(".sentence") <= 720


def test_the_self_check_hints_then_names_the_slip_then_accepts(tab):
    page = tab.go("quiz").page
    page.get_by_role("radio", name="Vanish or explode").click()
    expect(page.locator(".st-key-question")).to_contain_text("What is ∂h")
    text = page.locator(".st-key-question").inner_text()
    w, steps, first = map(float, re.search(r"w\s=\s([\d.]+)\. What is ∂h(\d+)/∂h(\d)", text).groups())

    def answer(typed):
        page.get_by_role("textbox", name="Your answer").fill(typed)
        page.keyboard.press("Enter")
        return page.locator('[data-testid="stAlert"]')

    expect(answer("<b>lots</b>")).to_contain_text("Type one number")
    expect(answer(f"{w ** (steps - first + 1):e}")).to_contain_text("off by one")
    link = page.get_by_role("link", name="See why in the lesson")
    expect(link).to_have_attribute("href", re.compile(rf"^scalar\?.*steps={steps - first:.0f}$"))
    expect(answer(f"{w ** (steps - first):e}".replace(".", ","))).to_contain_text("Right.")
    expect(page.get_by_text("Right at the first try: 0 of 1")).to_be_visible()
    tab.button("Next question").click()
    expect(page.locator('[data-testid="stAlert"]')).to_have_count(0)
    expect(page.get_by_role("textbox", name="Your answer")).to_have_value("")
    expect(answer("-1")).to_contain_text("Try again")
    tab.button("Show the working").click()
    expect(page.locator(".working")).to_contain_text("The answer is")
    expect(page.locator('[data-testid="stAlert"]')).to_have_count(0)
