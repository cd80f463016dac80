import re
from html import unescape
from importlib.resources import files
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from scipy.stats import pearsonr

import rnnviz
from rnnviz.charts.coloured_text import UNKNOWN
from rnnviz.lessons.language import probes, text_features
from rnnviz.lessons.language.experiment import EXAMPLES, MODELS
from rnnviz.lessons.language.probes import Clamp, mean_bits
from rnnviz.lessons.language.units import UNITS, Search, probe_text, ranking, shipped
from rnnviz.lessons.language.views import VIEWS
from tests.every_lesson import board_of, scene_of, step_scenes
from tests.seeds import assert_usually

BRIEF = {"text": 'f("y")+', "length": 12}
BEST_NGRAM = {"english": 2.234, "python": 2.115}  # bits on the probe text, from benchmarks/language_models.py
BRACKETS, CODE = Search("python", "brackets"), EXAMPLES["python"]


def plain(html):
    return unescape(re.sub("<.*?>", "", html))


def best(search, untrained_seed=None):
    ranked = ranking(search, untrained_seed)
    return abs(ranked.correlation[ranked.order[0]])


def ids_of(model, text):
    return torch.from_numpy(model.coding.encode("\n" + text))


@pytest.mark.parametrize("name", MODELS)
def test_a_shipped_model_beats_the_best_ngram_on_text_that_it_never_saw(name):
    model = shipped(name)
    ids = ids_of(model, probe_text(name))
    nats = torch.nn.functional.cross_entropy(model(ids[:-1, None])[0][:, 0], ids[1:])
    assert nats / np.log(2) < BEST_NGRAM[name] - 0.1
    assert model.rnn.hidden_size == UNITS


def test_the_models_are_small_and_credited():
    folder, names = files("rnnviz.lessons.language") / "weights", [f"{name}.safetensors" for name in MODELS]
    assert sum(len((folder / name).read_bytes()) for name in names) <= 2.6e6
    assert all(name in (folder / "CREDITS.md").read_text("utf-8") for name in names)


def test_the_result_is_what_pytorchs_own_cell_gives():
    text, model = "f(a, é) + g(b", shipped("python")
    result, cell = rnnviz.run("language", text=text, length=3), torch.nn.LSTMCell(32, UNITS).requires_grad_(False)
    cell.load_state_dict({name.removesuffix("_l0"): each for name, each in model.rnn.state_dict().items()})
    ids, states = ids_of(model, text), [None]
    for x in model.embedding(ids):
        states.append(cell(x, states[-1]))
    h, c = map(torch.stack, zip(*states[1:], strict=True))
    p = model.head(h).softmax(1).numpy()
    surprise = -np.log2(p[np.arange(len(text)), ids[1:]])
    surprise[text.index("é")] = np.nan
    np.testing.assert_allclose(result.surprise, surprise, atol=1e-3)
    np.testing.assert_allclose(result.probabilities, p[-1], atol=1e-4)
    np.testing.assert_allclose(result.signals["cell"], c[1:, result.unit], atol=1e-4)
    forget = result.signals["forget"]
    assert result.saturation["forget"][:, result.unit].tolist() == [np.mean(forget < 0.1), np.mean(forget > 0.9)]


def test_units_are_ranked_on_one_half_and_scored_on_the_other():
    model, text = shipped("python"), probe_text("python")
    cells = rnnviz.trace(model.rnn, model.embedding(ids_of(model, text))).layers[0].cell[1:, 0]
    halves = (np.array_split(each, 2) for each in (cells.astype(float), text_features.inside_brackets(text)[:, None]))
    first, second = (pearsonr(c, y).statistic for c, y in zip(*halves, strict=True))
    assert ranking(BRACKETS).order[:7].tolist() == np.argsort(-abs(first))[:7].tolist()
    np.testing.assert_allclose(ranking(BRACKETS).correlation, second, atol=1e-3)


def test_the_embeddings_plane_is_its_first_two_principal_components():
    embedding = probes.embed("english")
    variances = np.linalg.eigvalsh(np.cov(embedding.vectors.T))[::-1]
    np.testing.assert_allclose(np.cov(embedding.plane.T), np.diag(variances[:2]), atol=1e-9)
    assert embedding.explained == pytest.approx(variances[:2].sum() / variances.sum())


@pytest.mark.parametrize("view", [view for view in VIEWS if view not in ("predict", "embedding")])
def test_typed_text_shows_as_typed_and_unknown_characters_are_marked(view):
    text = "<b>&lt; $x$ **a** 👩‍🔬 e\u0301 שלום"
    board = board_of("language", view=view, text=text, length=1)
    html = board["panels"][0]["html"]
    assert plain(html).startswith(text) and "<b>" not in html
    assert ">👩‍🔬<" in html and ">e\u0301<" in html  # a span between their parts would break them up
    marked = [plain(inside) for style, inside in re.findall("<span (.*?)>(.*?)</span>", html) if UNKNOWN in style]
    assert "".join(marked) == "👩‍🔬e\u0301שלום"
    assert "does not know 8 characters" in plain(board["note"])


def test_the_task_picture_shows_the_end_of_a_typed_text_as_text():
    board = board_of("language", view="predict", text="x" * 30 + "<b>&é")
    for drawing in (board["panels"][0]["svg"], board["panels"][0]["narrow"]):
        labels = "".join(ElementTree.fromstring(drawing).itertext())
        assert "é&>b<xxx" in labels and "…" in labels  # drawn from the last character back
    assert "does not know 1 character" in plain(board["note"])


def test_the_guides_two_opening_predictions():
    first, second = (scene.settings for scene in step_scenes("language")[:2])
    for settings, expected in ((first, "e"), (second, ")")):
        result = rnnviz.run("language", text=settings.text, model=settings.model, length=1)
        assert result.alphabet[result.probabilities.argmax()] == expected
        shown = board_of("language", view="predict", text=settings.text, model=settings.model)["sentence"]
        assert f"“{expected}”" in shown and f"{result.probabilities.max():.0%}" in shown
    unopened = probes.predict("python", second.text.replace("(", "_"))
    assert unopened.probabilities[result.alphabet.index(")")] < result.probabilities.max() / 10


def test_the_bracket_unit_is_high_inside_the_examples_brackets():
    read = probes.read(BRACKETS, CODE, None)
    assert pearsonr(read.signals["cell"], read.feature).statistic > 0.6


def test_lines_stay_lines_however_they_end():
    assert plain(board_of("language", text="a\r\n  b\n")["panels"][0]["html"]) == "a↵\n  b↵\n"


@pytest.mark.parametrize(
    ("pattern", "cause"), [("(<b>", "unclosed group"), ("<b>", "too few cases"), (".*", "nearly everywhere")]
)
def test_a_useless_pattern_is_refused_and_the_page_still_works(pattern, cause):
    with pytest.raises(ValueError, match=cause):
        rnnviz.run("language", pattern=pattern)
    board = board_of("language", pattern=pattern)
    assert cause in plain(board["sentence"]) and board["sentence"].count("<b>") == board["sentence"].count("</b>")
    assert board["panels"] == board_of("language")["panels"]


def test_a_feature_that_english_lacks_gives_way_to_one_that_it_has():
    board = board_of("language", model="english")
    assert "follows “position in the line”" in board["sentence"] and "no quotes or brackets" in board["note"]


def test_brackets_have_a_close_unit_and_quotes_do_not():
    assert "closely" in board_of("language")["sentence"]
    assert best(Search("python", "quotes")) < best(BRACKETS) - 0.25


@pytest.mark.parametrize(
    "search", [BRACKETS, Search("python", "quotes"), Search("python", "line", "#.*"), Search("english", "line")]
)
def test_the_best_unit_beats_an_untrained_networks(search):
    assert_usually(lambda seed: best(search) > best(search, seed) + 0.2, seeds=3)


def test_silencing_the_bracket_unit_costs_closing_brackets_and_more_than_random_units():
    def claim(seed):
        done = probes.intervene(Clamp(BRACKETS, "silence", None, 1), CODE, None, seed)
        before, after = (each.probabilities[each.target] for each in (done.intact, done.clamped))
        assert CODE[done.intact.position] == ")" and after < before / 2
        return mean_bits(done.clamped.surprise) > done.controls.max()

    assert_usually(claim)


def test_forgetting_nothing_is_far_worse_than_forgetting_everything():
    shut, opened = (probes.intervene(Clamp(BRACKETS, kind, None, UNITS), CODE, None, 0) for kind in ("f0", "f1"))
    intact, shut, opened = (mean_bits(each.surprise) for each in (shut.intact, shut.clamped, opened.clamped))
    assert intact + 0.5 < shut < np.log2(shipped("python").coding.size) < opened


def test_the_opening_prediction_looks_further_back_than_a_five_gram():
    dependence = probes.explain("python", CODE, None).dependence
    share = dependence[:-4].sum() / dependence.sum()
    assert share > 0.3 and f"<b>{share:.0%}</b> lies further" in board_of("language", view="next")["sentence"]


def test_cold_writing_repeats_itself_and_hot_writing_is_surprising():
    def claim(seed):
        cold, hot = (probes.write("english", EXAMPLES["english"], 240, heat, seed) for heat in (0.05, 1.6))
        words = cold.text.split()
        cold_bits, hot_bits = (mean_bits(each.forecast.surprise[-240:]) for each in (cold, hot))
        return len(set(words)) < len(words) / 2 and hot_bits > 2 * cold_bits

    assert_usually(claim)


@pytest.mark.parametrize(
    ("change", "position", "unit"),
    [
        ({"text": "x = (1"}, None, 7),
        ({"model": "english"}, None, None),
        ({"feature": "quotes"}, 3, None),
        ({"pattern": "#.*"}, 3, None),
        ({"model": "python"}, 3, 7),
        ({"clamp": "f0"}, 3, 7),
        ({"text": "x = (1", "position": 2}, 2, 7),
    ],
    ids=str,
)
def test_a_clicked_character_or_unit_is_let_go_when_what_it_points_into_changes(change, position, unit):
    settings = scene_of("language", position=3, unit=7).but(**change).settings
    assert (settings.position, settings.unit) == (position, unit)
