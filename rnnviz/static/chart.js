// One plotly chart. Plotly.react redraws it in place, so it never blanks; a zoom is put back each time.

import { button, element, plainText, setHtml } from "./dom.js";
import { focusTraces } from "./focus.js";
import { HIDDEN_SUMMARY, onVeiledRanges, visibleHtml, withoutResult } from "./predict/veil.js";
import { saveMenu } from "./save.js";
import { LineSketch } from "./sketch.js";
import { backdrop, HeatmapSketch, MarkerSketch } from "./sketch-heatmaps.js";

const INK = "#1a1a1b"; // as in charts/theme.py
const NUMBERS = new Set(["x", "y", "z", "text"]);
const SIZES = new Set(["size", "width", "l", "r", "t", "b"]);
const CONFIG = { displayModeBar: false, doubleClick: false, showTips: false, showSendToCloud: false };
const SETTLE_MS = 300; // of stillness, after which plotly takes over from a sketch
const GLYPHS = { "diamond-open": "◇", "circle-open": "○", "x-thin": "✕" };

// A copy in the page's text colour and at its type size.
function styled(value, look, key = "") {
  if (value === INK) return look.ink;
  if (typeof value === "number") return SIZES.has(key) ? value * look.scale : value;
  if (value === null || typeof value !== "object" || NUMBERS.has(key)) return value;
  if (Array.isArray(value)) return value.map((item) => styled(item, look));
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, styled(item, look, name)]));
}

const group = (trace) => trace.legendgroup ?? trace.name;
const inLegend = (trace) => trace.type !== "heatmap" && trace.showlegend !== false;

function legendKey(trace) {
  if (trace.type === "bar" || ["markers", "markers+text"].includes(trace.mode)) {
    const textContent = trace.type === "bar" ? "■" : (GLYPHS[trace.marker.symbol] ?? "●");
    return element("span", { textContent, ariaHidden: true, style: `color:${trace.marker.color}` });
  }
  const key = element("span", { className: "key" });
  key.style.borderTop = `${Math.max(3, trace.line.width)}px ${{ dot: "dotted", dash: "dashed" }[trace.line.dash] ?? "solid"} ${trace.line.color}`;
  key.style.opacity = trace.opacity ?? 1;
  return key;
}

export class Chart {
  zoom = {};
  hidden = new Set();
  overlay = () => []; // gives the marks of a prediction, [{traces, annotations}], for a figure and a look
  overlaid = null; // what they are made from, while the viewer has been asked to predict

  constructor(panel, fileName) {
    this.title = element("h2");
    this.legend = element("div", { className: "legend" });
    this.unzoom = button("Reset zoom", () => this.resetZoom());
    this.plot = element("div", { className: "plot", role: "img" });
    const head = element("div", { className: "head" }, this.title, this.legend, this.unzoom);
    head.append(saveMenu(this, fileName, panel.title || panel.name));
    this.root = element("section", {}, head, element("div", { className: "canvas" }, this.plot));
    this.resizing = new ResizeObserver(() => (this.isInDrag() ? this.measure() && this.hurry() : this.redraw()));
    this.resizing.observe(this.plot.parentElement);
  }

  show(panel, look) {
    [this.panel, this.look] = [panel, look];
    setHtml(this.title, panel.title);
    this.title.hidden = !panel.title;
    this.plot.ariaLabel = look.veiled ? this.setUp() : plainText(panel.summary);
    this.showLegend();
  }

  // What a veiled chart says in place of its summary.
  setUp() {
    const [across, up] = ["xaxis", "yaxis"].map((axis) => plainText(this.panel.layout[axis]?.title?.text ?? ""));
    return `A chart${across && up ? ` of ${up} against ${across}` : ""}. ${HIDDEN_SUMMARY}`;
  }

  // The panel's traces and layout, less the result while that is hidden.
  visible() {
    return this.look.veiled ? withoutResult(this.panel) : this.overlaid ? onVeiledRanges(this.panel) : this.panel;
  }

  showLegend() {
    const entries = styled(this.visible().data.filter(inLegend), this.look).map((trace) => {
      const entry = button(plainText(trace.name), () => {
        if (!this.hidden.delete(group(trace))) this.hidden.add(group(trace));
        entry.ariaPressed = !this.hidden.has(group(trace));
        this.redraw();
      });
      entry.ariaPressed = !this.hidden.has(group(trace));
      entry.prepend(legendKey(trace));
      return entry;
    });
    if (entries.map((entry) => entry.outerHTML).join("") !== this.legend.innerHTML) this.legend.replaceChildren(...entries);
  }

  figure(look) {
    const visible = this.visible();
    const data = focusTraces(styled(visible.data, look), look.focus).map((trace) => ({ ...trace, visible: !this.hidden.has(group(trace)) }));
    const layout = {
      ...styled(visible.layout, look),
      font: { family: look.font, size: 16 * look.scale, color: look.ink },
      paper_bgcolor: look.paper,
      plot_bgcolor: look.paper,
      showlegend: false,
      hovermode: "closest",
      hoverlabel: { namelength: -1 },
      dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom", // a finger has to scroll the page
    };
    for (const [axis, range] of Object.entries(this.zoom)) layout[axis] = { ...layout[axis], range: [...range] };
    for (const { traces, annotations } of this.overlay({ data, layout }, look)) {
      data.unshift(...traces); // under the result
      layout.annotations = [...(layout.annotations ?? []), ...annotations];
    }
    return { data, layout };
  }

  // A sketch now, if one suits the chart, and plotly's drawing once no other change follows.
  hurry() {
    this.hurriedAt = performance.now();
    const figure = this.figure(this.look);
    const Sketch = this.drawn && [LineSketch, HeatmapSketch, MarkerSketch].find((kind) => kind.suits(figure, this.backdrop));
    if (!Sketch) return this.redraw();
    if (this.drawn === this.content()) return this.showSketch(false);
    if (!(this.sketch instanceof Sketch)) {
      this.sketch?.root.remove();
      this.plot.after((this.sketch = new Sketch()).root);
    }
    const { margin: { t, r, b, l }, font } = figure.layout;
    Object.assign(this.sketch.root.style, { inset: `${t}px ${r}px ${b}px ${l}px`, fontSize: `${font.size}px` });
    this.sketch.draw(figure, this.size.width - l - r, this.size.height - t - b);
    this.showSketch(true);
    this.settling = setTimeout(() => this.redraw(), SETTLE_MS);
  }

  // A sentence that grows by a line resizes every chart, also one that the drag does not change.
  isInDrag() {
    return performance.now() - this.hurriedAt < SETTLE_MS && LineSketch.suits(this.figure(this.look));
  }

  showSketch(shown) {
    clearTimeout(this.settling);
    this.sketch?.root.toggleAttribute("hidden", !shown);
    this.plot.dataset.sketched = (shown && this.sketch.replaces) || "";
    this.plot.classList.toggle("covered", Boolean(shown && this.sketch.covers));
  }

  content() {
    return JSON.stringify([this.panel, this.look, this.zoom, [...this.hidden], this.overlaid, this.size]);
  }

  measure() {
    const { clientWidth: width, clientHeight: height } = this.plot.parentElement;
    return (this.size = { width, height });
  }

  redraw() {
    const { width, height } = this.measure();
    if (!this.panel || !width) return;
    this.showSketch(false);
    const drawn = this.content();
    if (drawn === this.drawn) return;
    const first = !this.drawn;
    this.drawn = drawn;
    this.unzoom.hidden = !Object.keys(this.zoom).length;
    const { data, layout } = this.figure(this.look);
    this.backdrop = { axes: backdrop.axes({ layout }), maps: backdrop.maps({ data, layout }) };
    Plotly.react(this.plot, data, { ...layout, width, height }, CONFIG);
    if (first) {
      this.plot.on("plotly_relayout", (change) => this.noteZoom(change));
      this.plot.on("plotly_doubleclick", () => this.resetZoom());
    }
  }

  noteZoom(change) {
    for (const axis of ["xaxis", "yaxis"]) {
      if (Object.keys(change).some((key) => key.startsWith(`${axis}.range`))) {
        this.zoom[axis] = [...this.plot.layout[axis].range];
        this.unzoom.hidden = false;
      }
    }
  }

  reset() {
    if (!this.hidden.size && !Object.keys(this.zoom).length) return;
    this.hidden.clear();
    this.showLegend();
    this.resetZoom();
  }

  resetZoom() {
    [this.zoom, this.drawn] = [{}, "zoomed"];
    this.redraw();
  }

  // Dark on white whatever the theme, with the title and the legend inside the picture.
  async svg() {
    const { data, layout } = this.figure({ ink: INK, paper: "#fff", scale: 1, font: "Helvetica, Arial, sans-serif" });
    Object.assign(layout, {
      title: { text: visibleHtml(this.panel.title, this.look), x: 0.01, y: 0.975 },
      showlegend: data.some(inLegend),
      legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", tracegroupgap: 0 },
      margin: { ...layout.margin, t: this.panel.title ? 100 : 20, r: Math.max(24, layout.margin.r + 12), l: layout.margin.l + 16, b: layout.margin.b + 8 },
    });
    const url = await Plotly.toImage({ data, layout }, { format: "svg", width: 960, height: 540 });
    return decodeURIComponent(url.slice(url.indexOf(",") + 1));
  }

  rows() {
    const { data, layout } = this.visible();
    const heading = (axis, otherwise) => (axis.tickprefix ? "log10 " : "") + plainText(axis.title?.text || otherwise);
    const rows = data.filter(({ opacity }) => opacity !== 0).flatMap(({ name, x, y, z, text }) =>
      z
        ? y.flatMap((up, row) => x.map((across, column) => [name, across, up, z[row][column]]))
        : x.map((across, index) => [name, across, y[index], ...(text ? [text[index]] : [])]),
    );
    const width = rows.some((row) => row.length === 4) ? 4 : 3;
    const header = [this.panel.thinned ? `series (${this.panel.thinned})` : "series", heading(layout.xaxis, layout.xaxis2 ? "step" : "x"), heading(layout.yaxis, "y"), "value"];
    return [header, ...rows].map((row) => Array.from({ length: width }, (_, column) => row[column]));
  }

  close() {
    clearTimeout(this.settling);
    this.resizing.disconnect();
    setTimeout(() => Plotly.purge(this.plot)); // a drawing that has just begun ends first, or it would throw
  }
}
