"""A widget for any setting, made from its Spec, and what keeps a widget in step with the scene."""

import re
import secrets
import time
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import streamlit as st

from rnnviz.core.settings import Spec, spelled
from rnnviz.ui import moves, streamlit_internals
from rnnviz.ui.visit import Visit


@dataclass
class Binding:
    """One widget, and the value that it is known to show."""

    key: str
    shown: Any
    on_change: Callable[[Any], None]
    inherited: bool = False  # an earlier session made it, so what it shows has yet to be read
    retired: bool = False

    def report(self) -> bool:
        """Passes on the widget's value if it is new. Streamlit also calls this for a replaced widget's old value."""
        with streamlit_internals.uninterrupted():
            value, self.inherited = streamlit_internals.widget_value(self.key, self.shown), False
            if value == self.shown:
                return False
            self.shown = value
            self.on_change(value)
            return True


def _bindings() -> dict[str, Binding]:
    bindings: dict[str, Binding] = st.session_state.setdefault("bindings", {})
    return bindings


def bound(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """The key and callback for a widget that has to show `value`.

    A widget that shows something else is replaced by one with a new key. Setting its state would not do: a message
    already on its way from the browser would bring the old value back, as if the visitor had chosen it.
    """
    bindings = _bindings()
    if name not in bindings:
        for key in streamlit_internals.keys_in_browser():
            if key.rpartition("-")[0] == name:
                bindings[name] = Binding(key, value, on_change, inherited=True)
    if name not in bindings or bindings[name].retired or bindings[name].shown != value:
        bindings[name] = Binding(f"{name}-{secrets.randbelow(10**9)}", value, on_change)
    bindings[name].on_change = on_change
    return {"key": bindings[name].key, "on_change": bindings[name].report}


def catch_up() -> None:
    """Takes the moves that were made before this session knew the widgets, as after a restart. Call it after them."""
    moved = [binding.report() for binding in _bindings().values() if binding.inherited]
    if any(moved):
        st.rerun()


def replace_widgets() -> None:
    """Makes every widget anew. Back needs this: its message holds no values, and may displace one that does."""
    for binding in _bindings().values():
        binding.retired = True


def press_button(label: str, name: str, on_press: Callable[[], None], **options: Any) -> None:
    """A button whose every press counts, in order, however quick. `static/presses.js` sends them one at a time."""

    def pressed() -> None:
        with streamlit_internals.uninterrupted():
            st.session_state.pressed = time.time()
            on_press()

    st.button(label, f"press-{name}", on_click=pressed, **options)


def _slider(spec: Spec, key: str, value: Any, change: Callable[[Any], None]) -> None:
    if spec.step and not spec.none:
        number = int if spec.kind == "integer" else float
        low, high, at, step = map(number, (spec.low, spec.high, value, spec.step))
        binding = bound(key, at, lambda moved: change(round(moved, 10)))
        st.slider(spec.label, low, high, at, step, "%g", help=spec.help, **binding)
        return
    value = 0 if value == 0 else value  # a link may say −0
    numbers = {stop for stop in (*spec.stops, value) if stop is not None}
    if spec.step:
        count = round((spec.high - spec.low) / spec.step)
        numbers |= {round(spec.low + index * spec.step, 10) + 0.0 for index in range(count + 1)}
    labels = [*map(spelled, sorted(numbers))]
    if spec.none:  # at the top end it stands for no limit, as for clipping
        labels.insert(0 if spec.step else len(labels), spec.none)
    label = spec.none if value is None else spelled(value)
    st.select_slider(spec.label, labels, label, help=spec.help, **bound(key, label, change))


def on_one_line(text: str) -> str:
    r"""The text with \n for each newline. Backslashes are doubled only where they would be mistaken for one."""
    return re.sub(r"(\\*)(n|\n)", lambda found: found[1] * 2 + found[2].replace("\n", r"\n"), text)


def from_one_line(typed: str) -> str:
    return re.sub(r"(\\+)n", lambda found: "\\" * (len(found[1]) // 2) + ("\n" if len(found[1]) % 2 else "n"), typed)


def _lines(spec: Spec, key: str, text: str, change: Callable[[Any], None]) -> None:
    """A one-line box, since only that reports while it is typed in, and a larger one beside it for pasting."""
    with st.container(key=f"control-{key}", horizontal=True, wrap=False, vertical_alignment="bottom", gap="xsmall"):
        typed, hint = on_one_line(text), r"type your own; \n starts a new line"
        binding = bound(key, typed, lambda new: change(from_one_line(new)))
        st.text_input(spec.label, typed, help=spec.help, placeholder=hint, autocomplete="off", live="500ms", **binding)
        with st.popover("Paste"):
            st.text_area("Several lines", text, height=260, width=520, **bound(f"{key}-lines", text, change))


def line_joins(visit: Visit) -> dict[str, str]:
    """How `static/boxes.js` is to put pasted lines on one, by the start of each box's key."""
    return {
        f"{visit.scene.lesson}-{name}": "escape" if spec.multiline else "rows"
        for name, spec in visit.scene.settings.specs().items()
        if spec.multiline or (spec.kind == "text" and ";" in spec.default)
    }


def _slider_and_box(visit: Visit, name: str, typed_box: bool) -> None:
    spec, key = visit.scene.settings.specs()[name], f"{visit.scene.lesson}-{name}"

    def draw_box() -> None:
        if typed_box:
            text = spelled(getattr(visit.scene.settings, name))
            options: dict[str, Any] = {"label_visibility": "collapsed", "width": 72, "autocomplete": "off"}
            options |= bound(f"{key}-typed", text, lambda typed: visit.change(name, typed))
            deepcopy(row).text_input(f"{spec.label}, exact value", text, **options)  # a copy, so always at one place

    row = st.container(key=f"control-{name}", horizontal=True, wrap=False, vertical_alignment="bottom")
    with row:
        _slider(spec, key, getattr(visit.scene.settings, name), lambda to: moves.move(visit, name, to, draw_box))
    draw_box()


def control(visit: Visit, name: str, typed_box: bool = True) -> None:
    """Draws a setting's widget. Boxes set no limit and read no number, so that Settings can say what is wrong."""
    spec, key = visit.scene.settings.specs()[name], f"{visit.scene.lesson}-{name}"
    value = visit.drafts[name][0] if name in visit.drafts else getattr(visit.scene.settings, name)
    text = spelled(value)
    options: dict[str, Any]

    def change(chosen: Any) -> None:
        visit.change(name, chosen)

    if spec.kind == "choice":
        options = {"format_func": spec.choices.__getitem__, "default": value, "required": True, "help": spec.help}
        st.segmented_control(spec.label, list(spec.choices), **options, **bound(key, value, change))
    elif spec.multiline:
        _lines(spec, key, text, change)
    elif spec.kind == "text":
        options = {"live": True, "help": spec.help, "placeholder": "type to try your own"}
        st.text_input(spec.label, text, autocomplete="off", **options, **bound(key, text, change))
    elif spec.step or spec.stops:
        _slider_and_box(visit, name, typed_box)
    else:
        text = "" if value is None else text
        binding = bound(key, text, lambda typed: change(None if spec.none and not typed.strip() else typed))
        st.text_input(spec.label, text, help=spec.help, placeholder=spec.none, autocomplete="off", **binding)
