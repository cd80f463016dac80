"""Where `out`, `h_n` and `c_n` lie in an unrolled nn.LSTM, and the shapes that it really returned."""

from rnnviz.charts.board import Board, Picture, Text
from rnnviz.charts.drawing import arrow, box, patch, sub, svg, text, wire
from rnnviz.charts.equations import equation
from rnnviz.charts.theme import GREY, swatch
from rnnviz.charts.veil import given_shapes, veiled_html
from rnnviz.core.notation import readable
from rnnviz.lessons.recurrence.experiment import BATCH, STEPS, Settings, Tensors
from rnnviz.lessons.recurrence.pieces import INPUT, STATE
from rnnviz.lessons.recurrence.shapes_view import OUTPUT


def unrolled(layers: int, directions: int) -> Picture:
    """Each layer is a row, or two lanes if it reads both ways. A lane's final state goes into h_n."""
    columns = [130 + 56 * t for t in range(STEPS)]
    first, last, pitch = columns[0], columns[-1], min(100, 264 / layers)
    lane, floor = min(30, (pitch - 12) / directions), 180 + layers * pitch / 2
    top, bottom = floor - layers * pitch - 26, floor + 26
    middles = [floor - (layer + 0.5) * pitch for layer in range(layers)]
    half = directions * (lane + 2) / 2
    gaps = zip([bottom - 16, *(y - half for y in middles)], [*(y + half for y in middles), top + 17], strict=True)
    parts = [arrow([(x, low), (x, high)], GREY, 1) for low, high in gaps for x in columns]
    for layer, middle in enumerate(middles):
        for backward in range(directions):
            y = middle + (backward - (directions - 1) / 2) * (lane + 2)
            start, end, side, sign = (last, first, -1, "←") if backward else (first, last, 1, "→")
            parts += [wire([(start, y), (end, y)]), arrow([(end, y), (end + 42 * side, y)], STATE)]
            parts += [box(x, y, 34, lane, sign, size=16, corner=4, outline=1.5) for x in columns]
            parts.append(patch(end, y, 34, lane, STATE, 0.6, 4))
            name = f"h_n[{directions * layer + backward}]"
            parts.append(text(end + 46 * side, y, name, 18, "end" if backward else "start", bold=True))
    for y, name, letter, colour in ((top, "out", "h", OUTPUT), (bottom, "x", "x", INPUT)):
        parts += [
            box((first + last) / 2, y, last - first + 50, 32, colour=colour),
            text(first - 34, y, name, 21, "end", bold=True),
        ]
        parts.append(patch((first + last) / 2, y, last - first + 50, 32, colour, 0.3, 7))
        parts += [text(x, y - 2, sub(letter, t)) for t, x in enumerate(columns, 1)]
    summary = "out holds the top layer at every step. h_n holds the final state of every layer and direction."
    return Picture("unrolled", "Where each tensor comes from", summary, svg(596, 360, given_shapes(*parts)))


def listing(settings: Settings, tensors: Tensors) -> Text:
    both, batch_first = settings.directions == "two", settings.layout == "batch_first"
    arguments = [str(settings.inputs), str(settings.hidden), f"num_layers={settings.layers}"]
    arguments += ["bidirectional=True"] * both + ["batch_first=True"] * batch_first
    leading, units = "batch, time" if batch_first else "time, batch", "2 × units" if both else "units"
    final = f"{'2 × layers' if both else 'layers'}, batch, units"
    rows = {
        "x": (f"{swatch(INPUT)}x", f"{leading}, inputs"),
        "out": (f"{swatch(OUTPUT)}out", f"{leading}, {units}"),
        "h_n": (f"{swatch(STATE)}h_n", final),
        "c_n": (f"{swatch(STATE)}c_n", final),
        "each_step": ("head(out)", f"{leading}, outputs"),
        "each_sequence": ("head(last)", "batch, outputs"),
    }
    code = (
        f"lstm = nn.LSTM({', '.join(arguments)})\n"
        f"head = nn.Linear({veiled_html(str(tensors.shapes['out'][-1]))}, 1)\n"
        "out, (h_n, c_n) = lstm(x)\n"
        f"last = {'torch.cat([h_n[-2], h_n[-1]], dim=1)' if both else 'h_n[-1]'}"
    )
    table = "".join(
        f'<tr><th scope="row">{label}</th><td><b data-result>{tensors.shapes[name]}</b></td><td>{axes}</td></tr>'
        for name, (label, axes) in rows.items()
    )
    records = [
        ["tensor", "shape", "axes"],
        *([name, str(tensors.shapes[name]), axes] for name, (_, axes) in rows.items()),
    ]
    html = f'<pre>{code}</pre><table style="margin-top:0.5em;font-size:1.15em">{table}</table>'
    return Text("listing", "What PyTorch returned", html, records)


def tensors_board(settings: Settings, tensors: Tensors) -> Board:
    end = "out[:, -1]" if settings.layout == "batch_first" else "out[-1]"
    gaps, shapes = [readable(gap, 2) for gap in tensors.gaps], tensors.shapes
    if settings.directions == "two":
        sentence = (
            f"The forward half of {end} differs from h_n[-2] by <b>{gaps[0]}</b>. Its backward half has read one "
            f"step only, and differs from h_n[-1] by <b>{gaps[1]}</b>."
        )
    else:
        sentence = (
            f"<b>out</b> holds the top layer at every step, and <b>h_n</b> holds every layer at the last step. "
            f"So {end} and h_n[-1] differ by <b>{gaps[0]}</b>."
        )
    return Board(
        [unrolled(settings.layers, settings.direction_count), listing(settings, tensors)],
        '"unrolled listing" 1fr / 1fr 1fr',
        sentence,
        f"{BATCH} sequences of {STEPS} steps. c_n holds the cell states that go with h_n. "
        "batch_first changes x and out, and never h_n or c_n.",
        equation(
            r"\text{layers} × \text{directions}",
            f"= {settings.layers} × {settings.direction_count} = {shapes['h_n'][0]}",
            caption="h_n.shape[0]",
        )
        + equation(
            r"\text{directions} × \text{units}",
            f"= {settings.direction_count} × {settings.hidden} = {shapes['out'][2]}",
            caption="out.shape[2]",
        ),
    )
