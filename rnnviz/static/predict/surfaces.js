// What a prediction can be drawn on: a chart's axes, or those that a drawing declares (`sketch_axes` in charts/veil.py).
// Each has: `takesNumber`; `locate()`, which gives the axes' box on screen and a function from there to their coordinates;
// `extended(sketch, stroke)`; and `draw(prediction)`, for {sketch, number, typed}, or for null when none is asked for.

import { canBeSketched, isLogarithmic, LABEL, measuringAxis, numberLabel, numberMarks, onAxes, sketchMarks } from "./marks.js";

const rounded = (value) => Number(value.toPrecision(6));

function ofChart(chart) {
  const letter = measuringAxis(chart.panel);
  return {
    takesNumber: Boolean(letter),
    locate() {
      chart.redraw();
      const box = chart.plot.querySelector(".nsewdrag").getBoundingClientRect();
      const { xaxis, yaxis } = chart.plot.layout;
      const at = (share, { range: [start, end] }) => rounded(start + share * (end - start));
      return { box, place: ([x, y]) => [at((x - box.left) / box.width, xaxis), at((box.bottom - y) / box.height, yaxis)] };
    },
    extended(sketch, stroke) {
      const { layout } = chart.panel;
      return { logarithmic: [layout.xaxis, layout.yaxis].map(isLogarithmic), strokes: [...(sketch ? onAxes(sketch, layout).strokes : []), stroke] };
    },
    draw(prediction) {
      const { sketch, number, typed } = prediction ?? {};
      chart.overlaid = prediction;
      chart.overlay = (figure, look) =>
        [sketch && sketchMarks(sketch, figure, look), number && numberMarks(typed, number, letter, figure, look)].filter(Boolean);
    },
  };
}

// The coordinates are shares of the axes, which a phone's drawing may turn on their side.
function ofDrawing({ picture, look }, axes) {
  const drawing = picture.firstElementChild;
  const size = Math.min(19, drawing.viewBox.baseVal.width / 26); // as its other labels
  const toDrawing = ([x, y]) => {
    const { a, b, c, d, e, f } = axes.transform.baseVal.getItem(0).matrix;
    return [a * x + c * y + e, b * x + d * y + f];
  };
  const line = (places) => {
    const style = places.length > 1 ? `stroke-width="${size / 4}" stroke-dasharray="0 ${size / 2}"` : `stroke-width="${0.7 * size}"`;
    return `<path d="M${[places[0], ...places].map(toDrawing).join("L")}" fill="none" stroke="currentColor" stroke-linecap="round" opacity="0.6" ${style}/>`;
  };
  // On the side that a line from `place` to `next` leaves free, if the drawing has room there.
  const label = (text, place, next = place) => {
    const [[x, y], [nextX, nextY], { width }] = [toDrawing(place), toDrawing(next), drawing.viewBox.baseVal];
    const leftwards = x > 0.6 * width || (x > 0.3 * width && (nextX - x) * (nextY - y) < 0);
    return `<text x="${x + (leftwards ? -6 : 6)}" y="${Math.max(size, y - size / 2)}" font-size="${size}" font-weight="700" text-anchor="${leftwards ? "end" : "start"}">${text}</text>`;
  };
  const sketched = ({ strokes }) => strokes.map(line).join("") + label(LABEL, ...[0.5, 0.6].map((along) => strokes[0][Math.floor(along * strokes[0].length)]));
  function numbered({ sign, log10 }, typed) {
    const share = sign && sign * 10 ** (log10 - axes.dataset.axes);
    const within = Math.max(0, Math.min(1.1, share));
    return (within === share ? line([[-0.05, share], [1.05, share]]) : "") + label(numberLabel(typed, share, within), [0.1, Math.max(within, 0.3)]);
  }
  return {
    takesNumber: true,
    locate() {
      const fromScreen = axes.getScreenCTM().inverse();
      const place = ([x, y]) => (({ x, y }) => [x, y].map(rounded))(new DOMPoint(x, y).matrixTransform(fromScreen));
      return { box: axes.getBoundingClientRect(), place };
    },
    extended: (sketch, stroke) => ({ strokes: [...(sketch?.strokes ?? []), stroke] }),
    draw(prediction) {
      const { sketch, number, typed } = prediction ?? {};
      drawing.querySelector("[data-predicted]")?.remove();
      // The scale is part of the result, so the number has no place on it until that is shown.
      const marks = (sketch ? sketched(sketch) : "") + (number && !look.veiled ? numbered(number, typed) : "");
      if (marks) drawing.insertAdjacentHTML("afterbegin", `<g data-predicted="">${marks}</g>`); // under the result
    },
  };
}

// For a panel on the board, or null.
export function surfaceOf(shown) {
  if (shown.panel?.kind === "chart") return canBeSketched(shown.panel) ? ofChart(shown) : null;
  const axes = shown.picture?.querySelector("[data-axes]");
  return axes ? ofDrawing(shown, axes) : null;
}
