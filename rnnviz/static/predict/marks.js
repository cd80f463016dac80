// A prediction as plotly's traces and annotations, in the chart's own coordinates.

import { element } from "../dom.js";

export const LABEL = "Your prediction";
const escaped = (text) => element("span", { textContent: text }).innerHTML;

// Whether an axis's range is in log10: plotly's log axes, and those of charts/marks.py that show powers of ten.
export const isLogarithmic = (axis) => axis.type === "log" || /^10(<sup>|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])/.test(axis.tickprefix ?? axis.ticktext?.[0] ?? "");

export const canBeSketched = ({ data, layout }) => !layout.xaxis2 && !layout.yaxis2 && data.every(({ type }) => type !== "heatmap");

// The axis that measures the result, or null if its ticks are names.
export function measuringAxis({ data, layout }) {
  const letter = data.some(({ orientation }) => orientation === "h") ? "x" : "y";
  const axis = layout[`${letter}axis`];
  return axis.visible === false || axis.showticklabels === false || (axis.ticktext && !isLogarithmic(axis)) ? null : letter;
}

const share = (place, { range: [start, end] }) => (place - start) / (end - start);

// `places` are in the units of the axes' ranges. A trace on a log axis takes the values themselves.
function trace(places, { xaxis, yaxis }, look) {
  const [x, y] = [xaxis, yaxis].map((axis, side) => places.map((place) => (axis.type === "log" ? 10 ** place[side] : place[side])));
  const style = { line: { color: look.ink, width: 5 * look.scale, dash: "dot" }, marker: { color: look.ink, size: 14 * look.scale }, opacity: 0.6 };
  return { type: "scatter", mode: places.length > 1 ? "lines" : "markers", name: LABEL, x, y, ...style, showlegend: false, hoverinfo: "skip", visible: true };
}

// Beside a place, on the side that has room, and clear of a line that rises or falls through it.
function label(text, [x, y], { xaxis, yaxis }, look, slope = 0) {
  const [across, up] = [share(x, xaxis), share(y, yaxis)];
  const xanchor = across > 0.6 ? "right" : across > 0.4 && !slope ? "center" : "left";
  const below = up > 0.88 || (up > 0.12 && slope * (xanchor === "left" ? 1 : -1) > 0);
  const style = { font: { size: 15 * look.scale }, showarrow: false, borderpad: 0, bgcolor: look.paper, yshift: (below ? -4 : 4) * look.scale };
  return { text: `<b>${text}</b>`, x, y, xanchor, yanchor: below ? "top" : "bottom", ...style };
}

// A sketch is {logarithmic: [x, y], strokes: [[[x, y], ...], ...]}. An axis may have changed its scale since.
export function onAxes({ logarithmic, strokes }, { xaxis, yaxis }) {
  const now = [xaxis, yaxis].map(isLogarithmic);
  const convert = (place, side) => (now[side] === logarithmic[side] ? place : now[side] ? Math.log10(place) : 10 ** place);
  const converted = strokes.map((stroke) => stroke.map((point) => point.map(convert)).filter((point) => point.every(Number.isFinite)));
  return { logarithmic: now, strokes: converted.filter((stroke) => stroke.length) };
}

export function sketchMarks(sketch, layout, look) {
  const { strokes } = onAxes(sketch, layout);
  const inside = ([x, y]) => [share(x, layout.xaxis), share(y, layout.yaxis)].every((each) => each >= 0 && each <= 1);
  const seen = strokes.map((stroke) => stroke.filter(inside)).find((stroke) => stroke.length);
  const traces = strokes.map((stroke) => trace(stroke, layout, look));
  if (!seen) return { traces, annotations: [] };
  const [place, further] = [0.3, 0.5].map((along) => seen[Math.floor(along * seen.length)]);
  return { traces, annotations: [label(LABEL, place, layout, look, (further[0] - place[0]) * (further[1] - place[1]))] };
}

// Where a number lies in an axis's range. On an axis of percentages, 30 means 30%.
function placeOf({ value, log10, sign, percent }, axis) {
  if (isLogarithmic(axis)) return sign > 0 ? log10 : -Infinity;
  return axis.tickformat?.endsWith("%") && !percent && value > 1 ? value / 100 : value;
}

// `within` is the place that is nearest on the axis.
export function numberLabel(typed, place, within) {
  return `${LABEL}: ${escaped(typed)}${within === place ? "" : ` (${place > within ? "above" : "below"} this axis)`}`;
}

// A line across the chart. A number that the axis does not reach gets only its label, at that end.
export function numberMarks(typed, number, letter, layout, look) {
  const [axis, other] = letter === "y" ? [layout.yaxis, layout.xaxis] : [layout.xaxis, layout.yaxis];
  const point = (across, along) => (letter === "y" ? [across, along] : [along, across]);
  const [place, [start, end]] = [placeOf(number, axis), other.range];
  const within = Math.max(Math.min(...axis.range), Math.min(Math.max(...axis.range), place));
  return {
    traces: within === place ? [trace([point(start, place), point(end, place)], layout, look)] : [],
    annotations: [label(numberLabel(typed, place, within), point(start + 0.5 * (end - start), within), layout, look)],
  };
}
