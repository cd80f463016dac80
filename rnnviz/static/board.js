// Draws a board (charts/board.py): its panels on a grid, and its sentence. The app and saved pages share this.

import { Chart } from "./chart.js";
import { Diagram, Picture } from "./diagram.js";
import { element, setHtml } from "./dom.js";
import { Film } from "./film.js";
import { Table, Text } from "./html.js";
import { Player } from "./player.js";

const KINDS = { chart: Chart, table: Table, text: Text, picture: Picture, film: Film, player: Player, diagram: Diagram };
const NARROW = "(max-width: 800px)"; // as in board.css

export class Board {
  panels = new Map();
  focus = [];
  veiled = false;

  // `page` is the element whose background the board sits on.
  constructor(page) {
    this.page = page;
    this.grid = element("div", { className: "panels" });
    this.sentence = element("p", { className: "sentence", ariaLive: "polite" });
    this.note = element("p", { className: "note" });
    this.root = element("div", { className: "board" }, this.grid, this.sentence, this.note);
    this.root.addEventListener("still", () => this.onShow?.());
    new ResizeObserver(() => this.restyle()).observe(this.root);
  }

  currentLook() {
    const { color: ink, fontSize, fontFamily: font } = getComputedStyle(this.root);
    return { ink, font, focus: this.focus, veiled: this.veiled, narrow: matchMedia(NARROW).matches, scale: parseFloat(fontSize) / 16, paper: getComputedStyle(this.page).backgroundColor };
  }

  // Panels last as long as the view does, and their zoom with them. `hurried`: another board may follow at once.
  show(board, view, hurried = false) {
    hurried &&= view === this.view && this.look.focus === this.focus && this.look.veiled === this.veiled;
    const outline = ({ panels }) => String(panels.map(({ name, kind }) => [name, kind]));
    if (view !== this.view || outline(board) !== outline(this.board)) this.clear();
    [this.board, this.view, this.look] = [board, view, hurried ? this.look : this.currentLook()];
    this.root.style.setProperty("--paper", this.look.paper);
    for (const each of [this.root, this.root.closest(".stage")]) each?.classList.toggle("veiled", this.veiled);
    this.grid.style.gridTemplate = board.grid;
    setHtml(this.sentence, board.sentence);
    setHtml(this.note, board.note);
    const several = board.panels.filter(({ kind }) => !["film", "player"].includes(kind)).length > 1;
    for (const panel of board.panels) {
      if (!this.panels.has(panel.name)) this.add(panel);
      this.panels.get(panel.name).show(panel, this.look);
      this.panels.get(panel.name).root.classList.toggle("pointed", several && this.focus.includes(panel.name));
    }
    for (const panel of this.panels.values()) panel.connect?.(this.sentence);
    this.onShow?.();
    for (const panel of this.panels.values()) hurried ? panel.hurry?.() : panel.redraw?.();
  }

  add(panel) {
    const made = new KINDS[panel.kind](panel, `${this.view}-${panel.name}`, this.panels);
    made.root.className = panel.kind;
    made.root.style.gridArea = made.root.dataset.panel = panel.name;
    this.panels.set(panel.name, made);
    this.grid.append(made.root);
  }

  // What a guide's step points at: see focus.js.
  point(names) {
    if (String(names) === String(this.focus)) return;
    this.focus = names;
    queueMicrotask(() => this.restyle()); // unless a new board has been shown by then
  }

  // Hides the result, or shows it again: see predict/veil.js. It lasts from one board to the next.
  veil(on) {
    this.veiled = Boolean(on);
    queueMicrotask(() => this.restyle()); // unless a new board has been shown by then
  }

  // Undoes what the visitor did to the panels themselves.
  reset() {
    for (const panel of this.panels.values()) panel.reset?.();
  }

  // For when the theme or the type size may have changed.
  restyle() {
    if (!this.board || !this.root.isConnected) return;
    if (JSON.stringify(this.currentLook()) !== JSON.stringify(this.look)) this.show(this.board, this.view);
  }

  clear() {
    for (const panel of this.panels.values()) panel.close?.();
    this.panels.clear();
    this.grid.replaceChildren();
    this.board = this.view = null;
  }
}
