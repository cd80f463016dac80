// The bar in which a student commits to a prediction: a choice, a number, or a sketch on the empty axes.
// Its value is {choice: its HTML, which outlasts a reordering, number: the text as typed, sketches: {panel: sketch}}, with only what was given, or null.

import { button, element } from "../dom.js";
import { readNumber } from "./numbers.js";
import { Pad } from "./pad.js";
import { surfaceOf } from "./surfaces.js";

const MOST_STROKES = 20; // on one panel

// {number}, {problem}, or {} for an empty box.
export function attempt(typed = "") {
  try {
    return typed.trim() ? { number: readNumber(typed) } : {};
  } catch ({ message }) {
    return { problem: message };
  }
}

export class Prediction {
  value = null;
  choices = [];
  open = false; // until the result is shown
  pads = new WeakMap();

  constructor(board, onChange = () => {}) {
    [this.board, this.onChange] = [board, onChange];
    this.heading = element("b", { role: "status" });
    this.choiceList = element("div", { className: "choices" });
    const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false, maxLength: 30 };
    this.number = element("input", { type: "text", ariaLabel: "Your prediction, as a number", ...plain });
    this.number.oninput = () => this.change({ number: this.number.value.trim() || undefined });
    this.number.onchange = () => this.checkNumber();
    this.number.onkeydown = ({ key }) => key === "Enter" && this.checkNumber();
    this.problem = element("p", { className: "problem", role: "alert" });
    this.pen = button("Sketch", () => this.takePen(this.pen.ariaPressed !== "true"));
    this.pen.className = "pen";
    this.eraser = button("Clear", () => this.clear(), "Clear your prediction");
    const parts = [this.heading, this.choiceList, this.number, this.pen, this.eraser, this.problem];
    this.root = element("div", { className: "prediction", role: "group", ariaLabel: "Your prediction", hidden: true }, ...parts);
    board.onShow = () => this.drawOnPanels();
  }

  begin({ choices = [], saved = null } = {}) {
    [this.choices, this.value, this.open, this.root.hidden] = [choices, saved, true, false];
    const buttons = choices.map(({ html }) =>
      element("button", { type: "button", innerHTML: html, onclick: () => this.change({ choice: html === this.value?.choice ? undefined : html }) }),
    );
    this.choiceList.replaceChildren(...buttons);
    this.number.value = saved?.number ?? "";
    this.takePen(false);
    this.refresh();
    this.board.veil(true);
  }

  reveal() {
    this.open = false;
    this.takePen(false);
    this.refresh();
    this.checkNumber();
    this.board.veil(false);
    this.board.restyle(); // at once, for a caller that saves the charts next
  }

  end() {
    [this.choices, this.value, this.open, this.root.hidden] = [[], null, false, true];
    this.takePen(false);
    this.refresh();
    this.board.veil(false);
  }

  change(parts) {
    const given = Object.entries({ ...this.value, ...parts }).filter(([, part]) => part !== undefined);
    this.value = given.length ? Object.fromEntries(given) : null;
    this.refresh();
    this.onChange(this.value);
  }

  clear() {
    this.number.value = "";
    this.change({ choice: undefined, number: undefined, sketches: undefined });
  }

  // Not at each key: "3e" is on the way to a number.
  checkNumber() {
    const { problem } = attempt(this.value?.number);
    this.problem.textContent = problem ? (this.open ? problem : "Your number could not be read, so it is not drawn.") : "";
    this.number.ariaInvalid = Boolean(problem);
  }

  // A finger scrolls the page, unless the pen is taken. A mouse always draws.
  takePen(taken) {
    this.pen.ariaPressed = taken;
    this.board.root.classList.toggle("sketching", taken);
  }

  refresh() {
    const chosen = this.choices.find(({ html }) => html === this.value?.choice);
    const judged = !this.open && this.choices.some(({ right }) => right);
    if (judged) this.heading.textContent = chosen ? (chosen.right ? "You were right." : "That was not it.") : "The answer:";
    else this.heading.textContent = this.open || this.value ? "Your prediction:" : "";
    // Once it can no longer be filled in, the box says where a sketch is.
    this.number.placeholder = this.open ? "a number" : "the dotted line";
    this.number.classList.toggle("pointing", Boolean(!chosen && this.value?.sketches && !this.value.number));
    this.choices.forEach((choice, index) => {
      const each = this.choiceList.children[index];
      const verdict = judged && choice.right ? "right" : judged && choice === chosen ? "wrong" : "";
      Object.assign(each, { ariaPressed: choice === chosen, disabled: !this.open, className: verdict });
      each.ariaLabel = verdict ? `${each.textContent} (${verdict})` : null;
    });
    [this.number.disabled, this.pen.disabled, this.eraser.disabled] = [!this.open, !this.open, !this.open || !this.value];
    [this.problem.textContent, this.number.ariaInvalid] = ["", false];
    this.root.dataset.state = this.open ? "open" : "revealed";
    this.drawOnPanels();
    queueMicrotask(() => this.board.panels.forEach((panel) => panel.redraw?.())); // unless the board has been drawn by then
  }

  // The number goes on the panel that the step points at, or else on the first that can take it.
  drawOnPanels() {
    const surfaces = new Map([...this.board.panels].map(([name, panel]) => [name, surfaceOf(panel)]).filter(([, surface]) => surface));
    const measuring = [...surfaces.keys()].filter((name) => surfaces.get(name).takesNumber);
    const main = measuring.find((name) => this.board.focus.includes(name)) ?? measuring[0] ?? [...surfaces.keys()][0];
    const typed = this.value?.number;
    this.pen.hidden = !surfaces.size;
    for (const [name, panel] of this.board.panels) {
      const surface = surfaces.get(name);
      const number = name === main && surface.takesNumber && attempt(typed).number;
      surface?.draw(this.root.hidden ? null : { sketch: this.value?.sketches?.[name], number, typed });
      if (surface && this.open && !this.pads.has(panel)) this.pads.set(panel, new Pad(panel, (stroke) => this.addStroke(name, stroke)));
      this.pads.get(panel)?.root.toggleAttribute("hidden", !this.open || !surface);
      this.pads.get(panel)?.root.classList.toggle("inviting", name === main && !this.value);
    }
  }

  addStroke(name, stroke) {
    const sketch = surfaceOf(this.board.panels.get(name)).extended(this.value?.sketches?.[name], stroke);
    this.change({ sketches: { ...this.value?.sketches, [name]: { ...sketch, strokes: sketch.strokes.slice(-MOST_STROKES) } } });
  }
}
