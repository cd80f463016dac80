from rnnviz.core.typed_text import letters_of, readable_part


def read(text):
    letters, notice = readable_part(letters_of(text), "abc", 4, "cab", "letter")
    return "".join(letters), notice


def test_what_a_model_can_read_passes_without_a_notice():
    assert read(" Ab c\n") == ("abc", "")


def test_each_change_is_named():
    assert read("a?b?!") == ("ab", "Skipped as unknown: ? !.")
    assert read("abcabc") == ("abca", "Only the first 4 letters are used.")
    assert read("") == ("cab", "With no letters to read, the example stands in.")


def test_a_notice_stays_short():
    assert len(read("".join(map(chr, range(200, 900))))[1]) < 110
