// As sketch.js, for a chart of heatmaps whose axes stay as they are: what has changed is laid over plotly's drawing.

import { element, setHtml } from "./dom.js";
import { curves, isKnown, notes, scales } from "./sketch.js";

const SHADES = 256;

function shades(colorscale) {
  const pen = element("canvas", { width: SHADES, height: 1 }).getContext("2d", { willReadFrequently: true });
  pen.fillStyle = pen.createLinearGradient(0, 0, SHADES, 0);
  for (const [at, colour] of colorscale) pen.fillStyle.addColorStop(at, colour);
  pen.fillRect(0, 0, SHADES, 1);
  return new Uint32Array(pen.getImageData(0, 0, SHADES, 1).data.buffer);
}

// What a sketch here takes over from the figure that plotly drew, in a form that can be compared.
export const backdrop = {
  axes: ({ layout }) => JSON.stringify({ ...layout, annotations: [] }),
  maps: ({ data, layout }) => JSON.stringify([layout, data.filter(({ type }) => type !== "scatter")]),
};

// Markers that move over a map.
export class MarkerSketch {
  replaces = "markers"; // of plotly's drawing
  root = element("div", { className: "sketch markers", ariaHidden: true });

  static suits(figure, drawn) {
    const [{ xaxis, yaxis }, marks] = [figure.layout, figure.data.filter(({ type }) => type !== "heatmap")];
    const plain = [xaxis, yaxis].every((axis) => axis.range && !axis.type && !axis.scaleanchor && !axis.domain);
    return plain && marks.length && marks.every((trace) => isKnown(trace) && trace.mode === "markers") && backdrop.maps(figure) === drawn.maps;
  }

  // A colour bar widens the margin, so the area is read from plotly's drawing.
  draw({ data, layout }) {
    const { x, y, width, height } = this.root.parentElement.querySelector(".nsewdrag");
    const [left, top, across, up] = [x, y, width, height].map((length) => length.baseVal.value);
    Object.assign(this.root.style, { inset: `${top}px auto auto ${left}px`, width: `${across}px`, height: `${up}px` });
    setHtml(this.root, curves(data.filter(isKnown), scales(layout, across, up)));
  }
}

// New colours, and the notes around them.
export class HeatmapSketch {
  replaces = "notes";
  maps = element("div");
  notes = element("div");
  root = element("div", { className: "sketch", ariaHidden: true }, this.maps, this.notes);
  shades = {};

  // Each map has to fill axes of its own, with its first row at the top.
  static suits(figure, drawn) {
    const fills = (trace) => trace.type === "heatmap" && trace.yaxis && trace.opacity !== 0;
    const around = ({ xref, yref, showarrow, textangle }) => xref === "paper" && yref === "paper" && !showarrow && !textangle;
    return figure.data.every(fills) && figure.layout.annotations?.every(around) && backdrop.axes(figure) === drawn.axes;
  }

  draw({ data, layout }, ...size) {
    setHtml(this.notes, notes(layout, scales(layout, ...size)));
    data.forEach(({ z, zmin, zmax, colorscale, xaxis, yaxis }, index) => {
      const canvas = this.maps.children[index] ?? this.maps.appendChild(element("canvas"));
      const [left, right] = layout[xaxis.replace("x", "xaxis")].domain;
      const [bottom, top] = layout[yaxis.replace("y", "yaxis")].domain;
      const [x, y, width, height] = [left, 1 - top, right - left, top - bottom].map((share) => `${100 * share}%`);
      Object.assign(canvas.style, { left: x, top: y, width, height, background: layout.plot_bgcolor });
      const scale = (this.shades[colorscale] ??= shades(colorscale));
      const shade = (value) => scale[Math.max(0, Math.min(SHADES - 1, Math.floor((SHADES * (value - zmin)) / (zmax - zmin))))];
      const pixels = new Uint8ClampedArray(Uint32Array.from(z.flat(), shade).buffer);
      [canvas.width, canvas.height] = [z[0].length, z.length];
      canvas.getContext("2d").putImageData(new ImageData(pixels, canvas.width), 0, 0);
    });
    while (this.maps.children.length > data.length) this.maps.lastChild.remove();
  }
}
