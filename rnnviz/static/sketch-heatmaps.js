// As sketch.js, for a chart of heatmaps whose axes stay as they are: new colours, laid over the old.

import { element } from "./dom.js";

const SHADES = 256;

function shades(colorscale) {
  const pen = element("canvas", { width: SHADES, height: 1 }).getContext("2d", { willReadFrequently: true });
  pen.fillStyle = pen.createLinearGradient(0, 0, SHADES, 0);
  for (const [at, colour] of colorscale) pen.fillStyle.addColorStop(at, colour);
  pen.fillRect(0, 0, SHADES, 1);
  return new Uint32Array(pen.getImageData(0, 0, SHADES, 1).data.buffer);
}

export class HeatmapSketch {
  root = element("div", { className: "sketch", ariaHidden: true });
  shades = {};

  // Each map has to fill axes of its own, with its first row at the top.
  static suits({ data }, sameLayout) {
    return sameLayout && data.every((trace) => trace.type === "heatmap" && trace.yaxis && trace.opacity !== 0);
  }

  draw({ data, layout }) {
    data.forEach(({ z, zmin, zmax, colorscale, xaxis, yaxis }, index) => {
      const canvas = this.root.children[index] ?? this.root.appendChild(element("canvas"));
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
    while (this.root.children.length > data.length) this.root.lastChild.remove();
  }
}
