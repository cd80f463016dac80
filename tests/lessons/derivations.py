"""The values that each lesson's sentences may give, beyond the settings and the landmarks of the board itself.

A lesson's module has DERIVED, which maps a view to a function of a `tests.lessons.sentences.Shown`. A view whose
figures are all on its board needs no entry. Each value is read from the Result or the board's data, or is a plain
statistic of them, and none comes from the figure code. A bare number is a constant that the sentence names.
"""
