// A panel of HTML, such as a visitor's text with each character coloured.

import { element, setHtml } from "./dom.js";
import { focusParts } from "./focus.js";
import { saveMenu } from "./save.js";

export class Text {
  constructor(panel, fileName) {
    this.title = element("h2");
    this.body = element("div", { className: "body", tabIndex: 0, role: "group" });
    this.menu = saveMenu(this, fileName, panel.title || panel.name);
    this.root = element("section", {}, element("div", { className: "head" }, this.title, this.menu), this.body);
  }

  show(panel, look) {
    this.panel = panel;
    setHtml(this.title, panel.title);
    setHtml(this.body, panel.html);
    focusParts(this.body, look.focus);
    this.body.ariaLabel = this.title.textContent || panel.name;
    [this.title.hidden, this.menu.hidden] = [!panel.title, !panel.records.length];
  }

  rows() {
    return this.panel.records;
  }
}
