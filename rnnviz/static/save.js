// Saving one panel as SVG, PNG or CSV.

import { button, download, element, plainText } from "./dom.js";

const ARROW = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="M8,2v8M4.5,7L8,10.5L11.5,7M3,14h10"/></svg>`;

function csvCell(value) {
  if (typeof value !== "string") return value ?? "";
  const isFormula = /^[=+\-@\t\r]/.test(value) && !Number.isFinite(Number(value));
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

async function asPng(svg) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
  await image.decode();
  const canvas = element("canvas", { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

// A panel has rows(), and svg() if it is a picture.
export function saveMenu(panel, name, title) {
  const formats = {
    ...(panel.svg && {
      svg: async () => new Blob([await panel.svg()], { type: "image/svg+xml" }),
      png: async () => asPng(await panel.svg()),
    }),
    // The byte-order mark tells a spreadsheet that this is UTF-8.
    csv: () => new Blob(["\ufeff", ...panel.rows().map((row) => `${row.map(csvCell)}\r\n`)], { type: "text/csv" }),
  };
  const summary = element("summary", { innerHTML: ARROW, title: "Save", ariaLabel: `Save ${plainText(title)}` });
  const menu = element("details", { className: "save" }, summary);
  const choices = Object.entries(formats).map(([format, make]) =>
    button(format.toUpperCase(), async () => {
      menu.open = false;
      summary.focus();
      download(`rnnviz-${name}.${format}`, await make());
    }),
  );
  menu.append(element("div", {}, ...choices));
  return menu;
}
