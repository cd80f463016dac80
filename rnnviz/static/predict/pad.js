// Lies over a veiled chart, and turns the moves of a mouse or a finger into strokes on its axes.

import { element } from "../dom.js";

const SPACING = 5; // px between the points that are kept
const MOST_POINTS = 400; // of one stroke
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export class Pad {
  // `onStroke` gets a list of [x, y], in the units of the axes' ranges.
  constructor(chart, onStroke) {
    [this.chart, this.onStroke] = [chart, onStroke];
    this.root = element("div", { className: "pad", ariaHidden: true, innerHTML: "<svg><polyline/></svg>" });
    this.root.onpointerdown = (event) => this.begin(event);
    this.root.onpointermove = (event) => this.extend(event);
    this.root.onpointerup = (event) => this.extend(event, true) && this.end(true);
    this.root.onpointercancel = () => this.end(false);
    chart.plot.parentElement.append(this.root);
  }

  begin(event) {
    const scrolls = event.pointerType === "touch" && getComputedStyle(this.root).touchAction !== "none";
    if (!event.isPrimary || event.button || scrolls) return;
    event.preventDefault(); // or the drag would select text
    this.chart.redraw();
    this.root.setPointerCapture(event.pointerId);
    this.area = this.chart.plot.querySelector(".nsewdrag").getBoundingClientRect();
    this.points = [];
    this.extend(event);
  }

  extend({ clientX, clientY, isPrimary }, ending = false) {
    if (!this.points || !isPrimary) return false;
    const { left, right, top, bottom } = this.area;
    const [x, y] = [clamp(clientX, left, right), clamp(clientY, top, bottom)];
    const last = this.points.at(-1);
    const far = !last || Math.hypot(x - last[0], y - last[1]) >= (ending && this.points.length > 1 ? 0.5 : SPACING);
    if (far && this.points.length < MOST_POINTS) this.points.push([x, y]);
    const corner = this.root.getBoundingClientRect();
    this.trail(this.points.map(([x, y]) => [x - corner.left, y - corner.top]));
    return true;
  }

  trail(points) {
    this.root.querySelector("polyline").setAttribute("points", points.join(" "));
  }

  end(kept) {
    const points = this.points;
    this.points = null;
    this.trail([]);
    if (!kept) return;
    const [{ xaxis, yaxis }, { left, bottom, width, height }] = [this.chart.plot.layout, this.area];
    const place = (share, { range: [start, end] }) => Number((start + share * (end - start)).toPrecision(6));
    this.onStroke(points.map(([x, y]) => [place((x - left) / width, xaxis), place((bottom - y) / height, yaxis)]));
  }
}
