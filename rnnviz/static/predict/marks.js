// A prediction as plotly's traces and annotations, in the chart's own coordinates.

import { element } from "../dom.js";

export const LABEL = "Your prediction";
const ALONG = [0.5, 0.3, 0.7, 0.15, 0.85]; // where on a line its label may stand, the best first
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

// Each spot is a place, and the side of it that the label would take: [x, y, rightwards, upwards], the last two as ±1 or 0.
// It takes the first that is clear of the edges and of the chart's curves, lest it seem to name one of them.
function label(text, spots, { data, layout: { xaxis, yaxis } }, look) {
  const shareOf = (value, axis) => share(axis.type === "log" ? Math.log10(value) : value, axis);
  const curves = data.flatMap(({ x, y }) => x.flatMap((each, at) => (y[at] === null ? [] : [[shareOf(each, xaxis), shareOf(y[at], yaxis)]])));
  function clearance([x, y, rightwards, upwards]) {
    const [across, up] = [share(x, xaxis) + 0.1 * rightwards, share(y, yaxis) + 0.06 * upwards];
    const fromEdge = Math.min(across - 0.1, 0.9 - across, up - 0.04, 0.96 - up);
    const nearer = (least, point) => Math.min(least, Math.hypot(Math.max(0, Math.abs(point[0] - across) - 0.1), point[1] - up) || least);
    return fromEdge < 0 ? fromEdge : curves.reduce(nearer, 0.12);
  }
  const room = spots.map(clearance);
  const [x, y, rightwards, upwards] = spots[room.indexOf(Math.max(...room))];
  const anchors = { xanchor: ["right", "center", "left"][rightwards + 1], yanchor: upwards > 0 ? "bottom" : "top" };
  return { text: `<b>${text}</b>`, x, y, ...anchors, font: { size: 15 * look.scale }, showarrow: false, borderpad: 3 * look.scale };
}

// A sketch is {logarithmic: [x, y], strokes: [[[x, y], ...], ...]}. An axis may have changed its scale since.
export function onAxes({ logarithmic, strokes }, { xaxis, yaxis }) {
  const now = [xaxis, yaxis].map(isLogarithmic);
  const convert = (place, side) => (now[side] === logarithmic[side] ? place : now[side] ? Math.log10(place) : 10 ** place);
  const converted = strokes.map((stroke) => stroke.map((point) => point.map(convert)).filter((point) => point.every(Number.isFinite)));
  return { logarithmic: now, strokes: converted.filter((stroke) => stroke.length) };
}

export function sketchMarks(sketch, figure, look) {
  const { layout } = figure;
  const { strokes } = onAxes(sketch, layout);
  const inside = ([x, y]) => [share(x, layout.xaxis), share(y, layout.yaxis)].every((each) => each >= 0 && each <= 1);
  const seen = strokes.map((stroke) => stroke.filter(inside)).find((stroke) => stroke.length);
  const spots = ALONG.flatMap((along) => {
    const [before, place, after] = [-0.1, 0, 0.09].map((more) => seen?.[Math.floor((along + more) * seen.length)]);
    const falling = place && (after[0] - before[0]) * (after[1] - before[1]) <= 0 ? 1 : -1;
    return place ? [1, -1].map((upwards) => [...place, falling * upwards, upwards]) : [];
  });
  return { traces: strokes.map((stroke) => trace(stroke, layout, look)), annotations: seen ? [label(LABEL, spots, figure, look)] : [] };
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
export function numberMarks(typed, number, letter, figure, look) {
  const { layout } = figure;
  const [axis, other] = letter === "y" ? [layout.yaxis, layout.xaxis] : [layout.xaxis, layout.yaxis];
  const point = (across, along) => (letter === "y" ? [across, along] : [along, across]);
  const [place, [start, end]] = [placeOf(number, axis), other.range];
  const within = Math.max(Math.min(...axis.range), Math.min(Math.max(...axis.range), place));
  const sides = letter === "y" ? [[0, 1], [0, -1]] : [[1, 1], [-1, 1]];
  const spots = ALONG.flatMap((along) => sides.map((side) => [...point(start + along * (end - start), within), ...side]));
  return {
    traces: within === place ? [trace([point(start, place), point(end, place)], layout, look)] : [],
    annotations: [label(numberLabel(typed, place, within), spots, figure, look)],
  };
}
