// The bar in which a student commits to a prediction: a choice, a number, or a sketch on the empty axes.
// Its value is {choice: index, number: the text as typed, sketches: {panel: sketch}}, with only what was given, or null.

import { button, element, plainText } from "../dom.js";
import { canBeSketched, isLogarithmic, measuringAxis, numberMarks, onAxes, sketchMarks } from "./marks.js";
import { readNumber } from "./numbers.js";
import { Pad } from "./pad.js";

const MOST_STROKES = 20; // on one chart

function attempt(typed = "") {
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
    this.number = element("input", { type: "text", placeholder: "a number", ariaLabel: "Your prediction, as a number", ...plain });
    this.number.oninput = () => this.change({ number: this.number.value.trim() || undefined });
    this.number.onchange = () => this.checkNumber();
    this.number.onkeydown = ({ key }) => key === "Enter" && this.checkNumber();
    this.problem = element("p", { className: "problem", role: "alert" });
    this.pen = button("Sketch", () => this.takePen(this.pen.ariaPressed !== "true"));
    this.pen.className = "pen";
    this.eraser = button("Clear", () => this.clear(), "Clear your prediction");
    const parts = [this.heading, this.choiceList, this.number, this.pen, this.eraser, this.problem];
    this.root = element("div", { className: "prediction", role: "group", ariaLabel: "Your prediction", hidden: true }, ...parts);
    board.onShow = () => this.equipCharts();
  }

  begin({ choices = [], saved = null } = {}) {
    [this.choices, this.value, this.open, this.root.hidden] = [choices, saved, true, false];
    const buttons = choices.map(({ html }, choice) =>
      element("button", { type: "button", innerHTML: html, onclick: () => this.change({ choice: choice === this.value?.choice ? undefined : choice }) }),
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

  inWords() {
    const { choice, number, sketches } = this.value ?? {};
    const words = [
      this.choices[choice] && `Chose “${plainText(this.choices[choice].html)}”.`,
      number && `Typed ${number}${attempt(number).problem ? ", which could not be read as a number" : ""}.`,
      sketches && "Sketched on the chart.",
    ];
    return words.filter(Boolean).join(" ");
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
    const chosen = this.choices[this.value?.choice];
    const judged = !this.open && this.choices.some(({ right }) => right);
    this.heading.textContent = judged && chosen ? (chosen.right ? "You were right." : "That was not it.") : this.open || this.value ? "Your prediction:" : "No prediction.";
    this.choices.forEach((choice, index) => {
      const each = this.choiceList.children[index];
      const verdict = judged && choice.right ? "right" : judged && choice === chosen ? "wrong" : "";
      Object.assign(each, { ariaPressed: choice === chosen, disabled: !this.open, className: verdict });
      each.ariaLabel = verdict ? `${each.textContent} (${verdict})` : null;
    });
    [this.number.disabled, this.pen.disabled, this.eraser.disabled] = [!this.open, !this.open, !this.open || !this.value];
    [this.problem.textContent, this.number.ariaInvalid] = ["", false];
    this.root.dataset.state = this.open ? "open" : "revealed";
    this.equipCharts();
    for (const chart of this.charts()) chart.redraw();
  }

  charts() {
    return [...this.board.panels.values()].filter(({ panel }) => panel?.kind === "chart" && canBeSketched(panel));
  }

  // The number goes on the chart that the step points at, or else on the first.
  equipCharts() {
    const charts = this.charts();
    const measuring = charts.filter(({ panel }) => measuringAxis(panel));
    const main = measuring.find(({ panel }) => this.board.focus.includes(panel.name)) ?? measuring[0];
    const { number } = attempt(this.value?.number);
    this.pen.hidden = !charts.length;
    for (const chart of charts) {
      const [sketch, typed] = [this.value?.sketches?.[chart.panel.name], number && chart === main && this.value.number];
      chart.overlay = (layout, look) =>
        [sketch && sketchMarks(sketch, layout, look), typed && numberMarks(typed, number, measuringAxis(chart.panel), layout, look)].filter(Boolean);
      chart.overlaid = [sketch, typed];
      if (this.open && !this.pads.has(chart)) this.pads.set(chart, new Pad(chart, (stroke) => this.addStroke(chart, stroke)));
      this.pads.get(chart)?.root.toggleAttribute("hidden", !this.open);
      this.pads.get(chart)?.root.classList.toggle("inviting", chart === (main ?? charts[0]) && !this.value);
    }
  }

  addStroke({ panel: { name, layout } }, stroke) {
    const earlier = this.value?.sketches?.[name];
    const strokes = [...(earlier ? onAxes(earlier, layout).strokes : []), stroke].slice(-MOST_STROKES);
    this.change({ sketches: { ...this.value?.sketches, [name]: { logarithmic: [layout.xaxis, layout.yaxis].map(isLogarithmic), strokes } } });
  }
}
