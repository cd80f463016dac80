// The panels that are plain HTML: a text, such as a visitor's with each character coloured, and a small table.

import { element, plainText, setHtml } from "./dom.js";
import { focusParts } from "./focus.js";
import { noteIfUnmarked, visibleHtml } from "./predict/veil.js";
import { saveMenu } from "./save.js";

export class Text {
  constructor(panel, fileName, _panels, body = element("div", { className: "body", tabIndex: 0, role: "group" })) {
    [this.title, this.body] = [element("h2"), body];
    this.menu = saveMenu(this, fileName, panel.title || panel.name);
    this.root = element("section", {}, element("div", { className: "head" }, this.title, this.menu), this.body);
  }

  show(panel, look) {
    this.panel = panel;
    setHtml(this.title, panel.title);
    setHtml(this.body, panel.html);
    focusParts(this.body, look.focus);
    if (panel.kind === "text") noteIfUnmarked(this.body); // a table hides its cells, and keeps its headings
    this.body.ariaLabel = plainText(visibleHtml(panel.title, look)) || panel.name;
    [this.title.hidden, this.menu.hidden] = [!panel.title, !panel.records.length];
  }

  rows() {
    return this.panel.records;
  }
}

export class Table extends Text {
  constructor(panel, fileName, panels) {
    super(panel, fileName, panels, element("table"));
  }

  show(panel, look) {
    const header = panel.header.map((cell) => `<th scope="col">${cell}</th>`).join("");
    const rows = panel.rows.map(([first, ...rest]) => `<tr><th scope="row">${first}</th><td>${rest.join("</td><td>")}</td></tr>`);
    super.show({ ...panel, html: `<thead><tr>${header}</tr></thead><tbody>${rows.join("")}</tbody>` }, look);
  }
}
