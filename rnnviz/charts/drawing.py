"""The pieces of a Picture, each a string of SVG. A shape is placed by its centre, and y grows downwards.

Labels are markup, so a visitor's text is escaped before it goes in.
"""

import math
from collections.abc import Sequence

Point = tuple[float, float]
PEN = "currentColor"  # the page's ink, in either theme


def _tag(name: str, content: str = "", **attributes: str | float | None) -> str:
    written = "".join(
        f' {key.replace("_", "-")}="{value if isinstance(value, str) else f"{round(value, 2):g}"}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{content}</{name}>" if content else f"<{name}{written}/>"


def svg(width: float, height: float, *parts: str) -> str:
    """One SVG of the parts. Later parts cover earlier ones."""
    view = f"0 0 {width:g} {height:g}"
    return _tag("svg", "".join(parts), xmlns="http://www.w3.org/2000/svg", viewBox=view, fill=PEN)


def group(*parts: str, at: Point | None = None, opacity: float = 1, attribute: str = "") -> str:
    """Parts moved, dimmed or, with `marks.picks` as the attribute, made clickable together."""
    moved = f' transform="translate({at[0]:g},{at[1]:g})"' if at else ""
    dimmed = f' opacity="{opacity:g}"' * (opacity != 1)
    return f"<g{moved}{dimmed}{f' {attribute}'.rstrip()}>{''.join(parts)}</g>"


def part(name: str, *shapes: str) -> str:
    """Shapes that a guide's step can point at by this name. The drawing's other parts are then dimmed."""
    return group(*shapes, attribute=f'data-part="{name}"')


def text(
    x: float, y: float, content: str, size: float = 19, anchor: str = "middle", colour: str = PEN, bold: bool = False
) -> str:
    """A label. `anchor` is start, middle or end."""
    style = {"fill": None if colour == PEN else colour, "font_weight": 700 if bold else None}
    return _tag("text", content, x=x, y=round(y + size / 3), font_size=size, text_anchor=anchor, **style)


def sub(letter: str, index: object) -> str:
    """A subscript, for a label. The zero-width space brings what follows back up to the line."""
    return f'{letter}<tspan dy="5" font-size="75%">{index}</tspan><tspan dy="-5">&#8203;</tspan>'


def patch(x: float, y: float, width: float, height: float, colour: str, opacity: float = 1, corner: float = 0) -> str:
    """A filled rectangle with no outline."""
    shape = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height, "rx": corner or None}
    return _tag("rect", "", **shape, fill=colour, fill_opacity=None if opacity == 1 else opacity)


def facet(corners: Sequence[Point], colour: str, opacity: float = 1) -> str:
    """A filled polygon with no outline."""
    return _tag("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in corners), fill=colour, fill_opacity=opacity)


def box(
    x: float,
    y: float,
    width: float,
    height: float,
    label: str = "",
    colour: str = PEN,
    *,
    shade: float = 0,  # how strongly it is filled with its colour, from 0 to 1
    size: float = 19,
    corner: float = 7,  # half the height makes a circle or a pill
    outline: float = 2,
) -> str:
    """An outlined rectangle with a label. It hides the wires that were drawn before it."""
    shape = {"x": x - width / 2, "y": y - height / 2, "width": width, "height": height, "rx": corner}
    return (
        _tag("rect", "", **shape, data_paper="", stroke=colour, stroke_width=outline)
        + (patch(x, y, width, height, colour, shade, corner) if shade else "")
        + (text(x, y, label, size) if label else "")
    )


def wire(route: Sequence[Point] | str, colour: str = PEN, width: float = 2, dashed: bool = False) -> str:
    """Straight lines through the points, or any SVG path."""
    path = route if isinstance(route, str) else "M" + "L".join(f"{round(x, 1):g},{round(y, 1):g}" for x, y in route)
    return _tag(
        "path", d=path, fill="none", stroke=colour, stroke_width=width, stroke_dasharray="6" if dashed else None
    )


def arrow(route: Sequence[Point], colour: str = PEN, width: float = 2, dashed: bool = False) -> str:
    """A wire whose head ends at the last point, and grows with its width."""
    *_, (from_x, from_y), (x, y) = route
    angle, length, half = math.atan2(y - from_y, x - from_x), 7 + 1.2 * width, 3.5 + 0.8 * width

    def behind_tip(back: float, aside: float) -> Point:
        cos, sin = math.cos(angle), math.sin(angle)
        return round(x - back * cos - aside * sin, 1), round(y - back * sin + aside * cos, 1)

    corners = (behind_tip(0, 0), behind_tip(length, half), behind_tip(length, -half))
    head = _tag("polygon", points=" ".join(f"{x:g},{y:g}" for x, y in corners), fill=colour)
    return wire([*route[:-1], behind_tip(length - 1, 0)], colour, width, dashed) + head


def abridged(first: int, last: int, most: int) -> list[int | None]:
    """The numbers from first to last. If there are more than `most`, one None stands for those in the middle."""
    if last - first < most:
        return list(range(first, last + 1))
    ending = most // 2
    return [*range(first, first + most - ending - 1), None, *range(last - ending + 1, last + 1)]
