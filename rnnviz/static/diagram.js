// An SVG as a panel.

import { element, patchHtml, plainText } from "./dom.js";
import { focusParts } from "./focus.js";
import { HIDDEN_SUMMARY, noteIfUnmarked, stripResult, visibleHtml } from "./predict/veil.js";
import { saveMenu } from "./save.js";

const SMALLEST_TEXT = 12; // px
const twoPlaces = (value) => value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−");

export class Picture {
  constructor(panel, fileName) {
    this.title = element("h2");
    this.picture = element("div", { className: "drawing", role: "img", tabIndex: 0 }); // on a phone it may scroll
    const head = element("div", { className: "head" }, this.title, saveMenu(this, fileName, panel.title));
    this.root = element("section", {}, head, element("div", { className: "canvas" }, this.picture));
  }

  show(panel, look) {
    [this.panel, this.look] = [panel, look];
    this.title.innerHTML = panel.title;
    this.picture.ariaLabel = look.veiled ? `A drawing. ${HIDDEN_SUMMARY}` : plainText(panel.summary ?? "");
    patchHtml(this.picture, (look.narrow && panel.narrow) || panel.svg);
    focusParts(this.picture, look.focus);
    noteIfUnmarked(this.picture);
    // On a phone, a drawing scrolls sideways before its labels become too small to read.
    const drawing = this.picture.firstElementChild;
    if (look.narrow) {
      const sizes = [...drawing.querySelectorAll("text")].map((text) => text.getAttribute("font-size") ?? 16);
      drawing.style.minWidth = `${(drawing.viewBox.baseVal.width * SMALLEST_TEXT) / Math.min(...sizes)}px`;
    } else drawing.removeAttribute("style");
    for (const node of this.picture.querySelectorAll("[data-paper]")) node.setAttribute("fill", look.paper);
  }

  svg() {
    const copy = this.picture.firstElementChild.cloneNode(true);
    const { width, height } = this.picture.firstElementChild.viewBox.baseVal;
    if (this.look.veiled) stripResult(copy);
    const words = plainText(visibleHtml(this.title.innerHTML, this.look));
    const size = Math.min(22, (1.5 * width) / words.length); // so that the title fits in a wide font
    const above = words ? 1.8 * size : 0;
    const title = Object.assign(document.createElementNS(copy.namespaceURI, "text"), { textContent: words });
    for (const [name, value] of Object.entries({ x: 4, y: -0.6 * size, "font-size": size, "font-weight": 700 })) title.setAttribute(name, value);
    copy.prepend(title);
    const margin = 0.03 * width; // for a label at the edge, in a wider font than the page's
    const viewBox = `${-margin} ${-above} ${width + 2 * margin} ${height + above}`;
    const attributes = { viewBox, width: 2 * (width + 2 * margin), height: 2 * (height + above), style: "background:#fff;font-family:Helvetica,Arial,sans-serif" };
    for (const [name, value] of Object.entries(attributes)) copy.setAttribute(name, value);
    for (const node of copy.querySelectorAll("[data-paper]")) node.setAttribute("fill", "#fff");
    return new XMLSerializer().serializeToString(copy);
  }

  rows() {
    return this.panel.records;
  }
}

// With blanks for one unit's values at one step. See lessons/gates/cell_diagram.py.
export class Diagram extends Picture {
  fill(title, now, before) {
    this.now = now;
    this.title.textContent = title;
    const values = Object.entries(now).map(([name, value]) => `${name} ${twoPlaces(value)}`);
    this.picture.ariaLabel = `${title}: ${this.look.veiled ? HIDDEN_SUMMARY : values.join(", ")}`;
    for (const blank of this.picture.querySelectorAll("[data-now]")) blank.textContent = twoPlaces(now[blank.dataset.now]);
    for (const blank of this.picture.querySelectorAll("[data-before]")) blank.textContent = twoPlaces(before[blank.dataset.before]);
    for (const bar of this.picture.querySelectorAll("[data-level]")) {
      bar.setAttribute("width", Math.abs(now[bar.dataset.level]) * bar.nextElementSibling.getAttribute("width"));
    }
  }

  rows() {
    return [["quantity", this.title.textContent], ...Object.entries(this.now)];
  }
}
