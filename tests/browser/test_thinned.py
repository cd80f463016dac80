from rnnviz.charts.thinning import NOTE


def test_a_thinned_chart_says_so_on_the_page_and_in_its_csv(tab):
    panel = next(iter(tab.open("flow", steps=20_000, hidden=16).plotted()))
    header, *rows = tab.saved_rows(panel)
    assert header[0].startswith(f"series (thinned to {len(rows):,} of ")
    assert NOTE in tab.page.locator(".stage").inner_text()
    assert tab.open("flow").saved_rows(panel)[0][0] == "series"
