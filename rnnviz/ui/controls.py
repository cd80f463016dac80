"""A widget for any setting, made from its Spec."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from rnnviz.experiments.settings import Spec, spelled
from rnnviz.ui.visit import Visit


def bound(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """The key and callback for a widget that has to show `value`.

    A widget that shows something else is replaced by a new one. Setting its state would not do: a message
    already on its way from the browser would bring the old value back, as if the visitor had chosen it.
    """
    state, editions = st.session_state, st.session_state.setdefault("editions", {})
    if state.get(f"{name}-{editions.setdefault(name, 0)}", value) != value:
        editions[name] += 1
    key = f"{name}-{editions[name]}"
    return {"key": key, "on_change": lambda: on_change(state[key])}


def _slider(spec: Spec, key: str, value: Any, change: Callable[[Any], None]) -> None:
    if spec.step:
        number = int if spec.kind == "integer" else float
        at = number(value or 0)
        binding = bound(key, at, lambda moved: change(round(moved, 10)))
        st.slider(
            spec.label, number(spec.low), number(spec.high), at, number(spec.step), "%g", help=spec.help, **binding
        )
    else:
        stops = sorted({*spec.stops, value}, key=lambda stop: float("inf") if stop is None else stop)
        labels = {stop: spec.none if stop is None else spelled(stop) for stop in stops}
        binding = bound(key, labels[value], change)
        st.select_slider(spec.label, list(labels.values()), labels[value], help=spec.help, **binding)


def control(visit: Visit, name: str, typed_box: bool = True) -> None:
    spec, value = visit.scene.settings.specs()[name], getattr(visit.scene.settings, name)
    key = f"{visit.scene.lesson}-{name}"

    def change(chosen: Any) -> None:
        visit.change(name, chosen)

    if spec.kind == "choice":
        options = {"format_func": spec.choices.__getitem__, "default": value, "required": True, "help": spec.help}
        st.segmented_control(spec.label, list(spec.choices), **options, **bound(key, value, change))
    elif spec.kind == "text":
        options = {"max_chars": int(spec.high), "live": True, "help": spec.help, "placeholder": "type to try your own"}
        st.text_input(spec.label, value, autocomplete="off", **options, **bound(key, value, change))
    elif spec.step or spec.stops:
        with st.container(key=f"control-{name}", horizontal=True, wrap=False, vertical_alignment="bottom"):
            _slider(spec, key, value, change)
            if typed_box:
                text = spelled(value)
                options = {"label_visibility": "collapsed", "width": 72, "autocomplete": "off"}
                st.text_input(f"{spec.label}, exact value", text, **options, **bound(f"{key}-typed", text, change))
    else:
        st.number_input(spec.label, value=value, step=1, help=spec.help, **bound(key, value, change))
