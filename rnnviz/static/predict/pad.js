// Lies over a veiled panel, and turns the moves of a mouse or a finger into strokes on its axes.

import { element } from "../dom.js";
import { surfaceOf } from "./surfaces.js";

const SPACING = 5; // px between the points that are kept
const MOST_POINTS = 400; // of one stroke
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export class Pad {
  // `onStroke` gets a list of [x, y], in the axes' coordinates.
  constructor(panel, onStroke) {
    [this.panel, this.onStroke] = [panel, onStroke];
    this.root = element("div", { className: "pad", ariaHidden: true, innerHTML: "<svg><polyline/></svg>" });
    this.root.onpointerdown = (event) => this.begin(event);
    this.root.onpointermove = (event) => this.extend(event);
    this.root.onpointerup = (event) => this.extend(event, true) && this.end(true);
    this.root.onpointercancel = () => this.end(false);
    panel.root.querySelector(".canvas").append(this.root);
  }

  begin(event) {
    const scrolls = event.pointerType === "touch" && getComputedStyle(this.root).touchAction !== "none";
    if (!event.isPrimary || event.button || scrolls) return;
    event.preventDefault(); // or the drag would select text
    this.root.setPointerCapture(event.pointerId);
    this.axes = surfaceOf(this.panel).locate();
    this.points = [];
    this.extend(event);
  }

  extend({ clientX, clientY, isPrimary }, ending = false) {
    if (!this.points || !isPrimary) return false;
    const { left, right, top, bottom } = this.axes.box;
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
    if (kept) this.onStroke(points.map(this.axes.place));
  }
}
