// Hides a board's result, by the marks of charts/veil.py. board.css hides what is marked in drawings and texts.

import { element } from "../dom.js";

export const HIDDEN_SUMMARY = "The result is hidden until it is shown.";
const MARKS = "[data-result], [data-shaded], [data-task]";

// For HTML that goes where the page's styles do not reach, such as a label for a screen reader.
export function visibleHtml(html, { veiled }) {
  if (!veiled) return html;
  const template = element("template", { innerHTML: html });
  template.content.querySelectorAll("[data-result]").forEach((result) => result.remove());
  return template.innerHTML;
}

// A drawing or a text that does not say which part of it is the result has to be hidden whole.
export function noteIfUnmarked(body) {
  body.toggleAttribute("data-unmarked", !body.querySelector(MARKS));
}

// For a copy of a drawing that is saved.
export function stripResult(drawing) {
  if (!drawing.querySelector(MARKS)) drawing.replaceChildren();
  drawing.querySelectorAll("[data-result]").forEach((result) => result.remove());
  drawing.querySelectorAll("[data-stand-in]").forEach((standIn) => standIn.removeAttribute("display"));
}

// An empty trace keeps its axes, and a clear heatmap keeps its colour bar, so nothing moves when the result comes.
function emptied({ text, customdata, hovertext, hovertemplate, texttemplate, error_x, error_y, ...trace }) {
  if (!trace.z) return { ...trace, x: [], y: [] };
  return { ...trace, z: trace.z.map((row) => row.map(() => trace.zmin ?? 0)), opacity: 0, hoverinfo: "skip" };
}

// A name can tell the result too. An empty one leaves the trace out of the legend.
function renamed(trace) {
  const name = trace.meta?.veiled_name;
  return name === undefined ? trace : { ...trace, name, showlegend: Boolean(name), legendgroup: trace.legendgroup ?? trace.name };
}

const changed = (layout, axes) => ({ ...layout, ...Object.fromEntries(axes.map(([name, axis]) => [name, { ...layout[name], ...axis }])) });

// An axis that was widened, lest its range tell the result, stays so for the prediction that was made on it.
export function onVeiledRanges({ data, layout, veiled_axes: axes }) {
  return { data, layout: changed(layout, Object.entries(axes ?? {}).filter(([, axis]) => axis.range)) };
}

export function withoutResult({ data, layout, veiled_axes: axes }) {
  const given = (marks = []) => marks.filter(({ name }) => name?.startsWith("given"));
  return {
    data: data.map((trace) => renamed(trace.meta?.given ? trace : emptied(trace))),
    layout: { ...changed(layout, Object.entries(axes ?? {})), shapes: given(layout.shapes), annotations: given(layout.annotations) },
  };
}
