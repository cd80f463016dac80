from playwright.sync_api import expect


def test_the_worked_line_follows_the_step_that_is_shown(tab):
    page = tab.visit("recurrence", sequence="abc").page
    shown = page.locator(".worked [data-still]:visible")
    for step in 3, 2, 1:
        expect(page.get_by_text(f"Step {step} of 3")).to_be_visible()
        expect(shown.locator("msub").first).to_have_text(f"h{step}")
        if step > 1:
            tab.button("Previous step").click()
