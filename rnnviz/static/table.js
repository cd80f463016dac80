// A small table of numbers.

import { element, setHtml } from "./dom.js";
import { saveMenu } from "./save.js";

export class Table {
  constructor(panel, fileName) {
    this.title = element("h2");
    this.table = element("table");
    const head = element("div", { className: "head" }, this.title, saveMenu(this, fileName, panel.title));
    this.root = element("section", {}, head, this.table);
  }

  show(panel) {
    this.panel = panel;
    const header = panel.header.map((cell) => `<th scope="col">${cell}</th>`).join("");
    const rows = panel.rows.map(([first, ...rest]) => `<tr><th scope="row">${first}</th><td>${rest.join("</td><td>")}</td></tr>`);
    setHtml(this.title, panel.title);
    setHtml(this.table, `<thead><tr>${header}</tr></thead><tbody>${rows.join("")}</tbody>`);
  }

  rows() {
    return this.panel.records;
  }
}
