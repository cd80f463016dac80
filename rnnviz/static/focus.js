// What a guide's step points at. A name may be that of a panel, of a drawing's part, or the start of a curve's name.

const DIMMED = 0.22;
const slug = (text) => text.replace(/<.*?>/g, "").toLowerCase().replace(/[^a-z0-9]+/g, "-").replace(/^-/, "");

// Where some of a chart's curves are pointed at, the others are dimmed.
export function focusTraces(traces, names = []) {
  const pointed = (trace) => names.some((name) => `${slug(trace.legendgroup ?? trace.name ?? "")}-`.startsWith(`${name}-`));
  if (!traces.some(pointed)) return traces;
  return traces.map((trace) => (pointed(trace) ? trace : { ...trace, opacity: DIMMED * (trace.opacity ?? 1) }));
}

// Likewise for the parts of a drawing or a text. What belongs to no part stays as it is.
export function focusParts(root, names = []) {
  const parts = [...root.querySelectorAll("[data-part]")];
  const pointed = (part) => part.dataset.part.split(" ").some((name) => names.includes(name));
  const any = parts.some(pointed);
  for (const part of parts) part.classList.toggle("dimmed", any && !pointed(part));
}
