// A stand-in for a chart, for the moments when it changes faster than plotly can draw: in a drag, or in playback.
// It draws the same figure far sooner, but knows only what charts/marks.py makes.

import { element, setHtml } from "./dom.js";

const ANCHORS = { left: 0, top: 0, center: -50, middle: -50, right: -100, bottom: -100 };
const DASHES = { solid: 0, dot: 1, dash: 3 }; // in line widths
const FORMATS = { "~f": String, ".0%": (share) => `${Math.round(100 * share)}%` };
const circle = (x, y, r) => `M${x - r},${y}a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
const MARKERS = {
  circle,
  "circle-open": circle,
  "diamond-open": (x, y, r) => `M${x},${y - 1.3 * r}L${x + 1.3 * r},${y}L${x},${y + 1.3 * r}L${x - 1.3 * r},${y}Z`,
  "x-thin": (x, y, r) => `M${x - r},${y - r}L${x + r},${y + r}M${x - r},${y + r}L${x + r},${y - r}`,
};

function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [2, 5, 10].find((factor) => factor * power > rough);
}

// Unless they are given, at multiples of 1, 2 or 5 times a power of ten, as plotly places them.
function ticks({ range: [low, high], dtick, tickvals }, room) {
  if (tickvals) return tickvals.filter((value) => low <= value && value <= high);
  const step = dtick ?? roundStep((high - low) / (Math.min(Math.max(room, 4), 9) + 1));
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count }, (_, index) => Number(((first + index) * step).toPrecision(12)));
}

// The places and names that plotly gives the ticks of `log_axis` in charts/marks.py.
function logTicks({ range: [low, high], dtick, tickformat }, room) {
  const rough = (high - low) / (Math.min(Math.max(room, 4), 9) + 1);
  if (!tickformat) {
    const tickvals = ticks({ range: [low, high], dtick: dtick ?? Math.ceil(rough) });
    const name = (power) => ["1", "10"][power] ?? `10<sup>${String(power).replace("-", "−")}</sup>`;
    return { tickvals, ticktext: tickvals.map((power) => `<span style="font-size:1.25em">${name(power)}</span>`) };
  }
  const range = [10 ** low, 10 ** high];
  const values = dtick
    ? ticks({ range: [low - 1, high], dtick: 1 }).flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power))
    : ticks({ range, dtick: roundStep((range[1] - range[0]) * rough / (1.5 * (high - low))) });
  return { tickvals: values.map(Math.log10), ticktext: values.map((value) => value.toLocaleString("en", { maximumSignificantDigits: 6 })) };
}

// The same figure with a log y axis made linear. Its notes are placed by their logarithms already.
function linear({ data, layout }, height) {
  if (!layout.yaxis.type) return { data, layout };
  const log = (value) => (value > 0 ? Math.log10(value) : null);
  const shapes = layout.shapes.map((shape) => (shape.yref === "paper" ? shape : { ...shape, y0: log(shape.y0), y1: log(shape.y1) }));
  const yaxis = { ...layout.yaxis, ...logTicks(layout.yaxis, height / 40) };
  return { data: data.map((trace) => ({ ...trace, y: trace.y.map(log) })), layout: { ...layout, shapes, yaxis } };
}

function stroke(d, { color, width = 1, dash = "solid" }, kind = "") {
  const dashes = DASHES[dash] * Math.max(width, 3);
  return `<path class="${kind}" d="${d}" fill="none" stroke="${color}" stroke-width="${width}" stroke-dasharray="${dashes}"/>`;
}

function text(html, x, y, xanchor, yanchor, style = "") {
  const place = `left:${x}px;top:${y}px;translate:${ANCHORS[xanchor]}% ${ANCHORS[yanchor]}%`;
  return html && `<span style="${place};${style}">${html}</span>`;
}

// From data, or from shares of the plot's area, to pixels inside that area.
export function scales({ xaxis, yaxis }, width, height) {
  const share = (value, [low, high], reference) => (reference === "paper" ? value : (value - low) / (high - low));
  return {
    width,
    height,
    x: (value, reference) => Math.round(10 * width * share(value, xaxis.range, reference)) / 10,
    y: (value, reference) => Math.round(10 * height * (1 - share(value, yaxis.range, reference))) / 10,
  };
}

function axes({ xaxis, yaxis, shapes, font }, to) {
  const [across, up] = [ticks(xaxis, to.width / 80), ticks(yaxis, to.height / 40)];
  const name = ({ tickformat = "~f", tickprefix = "", ticksuffix = "", tickvals, ticktext }, value) =>
    ticktext?.[tickvals.indexOf(value)] ?? tickprefix + FORMATS[tickformat](value).replace("-", "−") + ticksuffix;
  const level = (value) => `M0,${to.y(value)}H${to.width}`;
  const lines = [
    stroke(up.map(level).join(""), { color: yaxis.gridcolor }),
    yaxis.zeroline ? stroke(level(0), { color: yaxis.zerolinecolor }) : "",
    stroke(`M0.5,0V${to.height - 0.5}H${to.width}`, { color: yaxis.linecolor }),
    ...shapes.map((s) => stroke(`M${to.x(s.x0, s.xref)},${to.y(s.y0, s.yref)}L${to.x(s.x1, s.xref)},${to.y(s.y1, s.yref)}`, s.line)),
  ];
  const labels = [
    ...across.map((value) => text(name(xaxis, value), to.x(value), to.height + 2, "center", "top")),
    ...up.map((value) => text(name(yaxis, value), -2, to.y(value), "right", "middle")),
    text(xaxis.title.text, to.width / 2, to.height + 1.55 * font.size, "center", "top", "font-size:1.2em"),
    text(yaxis.title.text, -3.4 * font.size, to.height / 2, "center", "middle", "font-size:1.2em;rotate:-90deg"),
  ];
  return `<svg>${lines.join("")}</svg>${labels.join("")}`;
}

export function curves(data, to) {
  let before = [];
  const drawn = data.filter((trace) => trace.visible).map(({ x, y, mode, line, marker, fill, fillcolor, opacity = 1 }) => {
    const points = x.map((across, index) => (y[index] === null ? null : [to.x(across), to.y(y[index])]));
    const [present, parts] = [points.filter(Boolean), []];
    if (fill) parts.push(`<polygon points="${[...present, ...before.toReversed()].join(" ")}" fill="${fillcolor}"/>`);
    if (mode.includes("lines") && line.width) {
      parts.push(stroke(points.map((point, index) => point && (points[index - 1] ? "L" : "M") + point).join(""), line, "curve"));
    }
    if (mode.includes("markers")) {
      const d = present.map((point) => MARKERS[marker.symbol ?? "circle"](...point, marker.size / 2)).join("");
      if (!marker.symbol?.endsWith("-open")) parts.push(`<path d="${d}" fill="${marker.color ?? line.color}" opacity="${marker.opacity ?? 1}"/>`);
      if (marker.line) parts.push(stroke(d, marker.line));
    }
    before = present;
    return `<g opacity="${opacity}">${parts.join("")}</g>`;
  });
  return `<svg>${drawn.join("")}</svg>`;
}

// Side by side at whole numbers, where together they are 0.8 wide.
function bars(data, to) {
  const shown = data.filter((trace) => trace.visible);
  const drawn = shown.map(({ x, y, marker }, place) => {
    const [left, right] = [place, place + 1].map((edge) => 0.8 * (edge / shown.length - 0.5));
    const d = x.map((across, index) => `M${to.x(across + left)},${to.y(0)}V${to.y(y[index] ?? 0)}H${to.x(across + right)}V${to.y(0)}Z`);
    return d.map((outline) => `<path class="bar" d="${outline}" fill="${marker.color}"/>`).join("");
  });
  return `<svg>${drawn.join("")}</svg>`;
}

export function notes({ annotations }, to) {
  const inside = (x, y) => x >= 0 && x <= to.width && y >= 0 && y <= to.height;
  return annotations.map(({ x, y, xref, yref, xanchor, yanchor, xshift = 0, align = "center", font, borderpad, text: html }) => {
    const style = `color:${font.color ?? "inherit"};font-size:${font.size}px;padding:${borderpad + 1}px;text-align:${align}`;
    return inside(to.x(x, xref), to.y(y, yref)) ? text(html, to.x(x, xref) + xshift, to.y(y, yref), xanchor, yanchor, style) : "";
  }).join("");
}

export const isKnown = ({ type, mode, marker = {} }) =>
  type === "scatter" && !mode.includes("text") && (marker.symbol ?? "circle") in MARKERS && !Object.values(marker).some(Array.isArray);

export class LineSketch {
  covers = true; // the chart under it is hidden
  root = element("div", { className: "sketch", ariaHidden: true }, element("div"), element("div"));

  static suits({ data, layout }) {
    const roomy = ({ tickvals = [] }) => tickvals.length <= 6; // plotly thins out labels that collide
    const plain = (axis) => !axis.type && axis.showline && roomy(axis) && !axis.scaleanchor && !axis.domain && (axis.tickformat ?? "~f") in FORMATS && axis.title;
    const plainBar = ({ type, name, x, y, marker, showlegend, visible, meta, ...more }) =>
      type === "bar" && !layout.barmode && !Object.keys(more).length && !Array.isArray(marker.color) && x[1] - x[0] === 1;
    const { type, tickformat, ...unlogged } = layout.yaxis;
    const yaxis = type === "log" && "minorloglabels" in unlogged && data.every(isKnown) ? unlogged : layout.yaxis;
    return plain(layout.xaxis) && plain(yaxis) && (data.every(isKnown) || data.every(plainBar)) && layout.shapes.every((shape) => shape.type === "line");
  }

  draw(figure, width, height) {
    const { data, layout } = linear(figure, height);
    const to = scales(layout, width, height);
    setHtml(this.root.firstChild, axes(layout, to));
    setHtml(this.root.lastChild, (data[0]?.type === "bar" ? bars : curves)(data, to) + notes(layout, to));
  }
}
