// Playback over the steps of a sequence and over training. It only looks values up; Python computed them all.

import { adjustableClock, Clock, prefersStillness, SPEEDS } from "./clock.js";
import { button, element } from "./dom.js";

const REPLAY_SPEED = 25;

function floats(base64) {
  return new Float32Array(Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer);
}

export class Player {
  constructor(panel, fileName, panels) {
    this.panels = panels;
    [this.steps, this.speed] = adjustableClock((starting) => this.advance("step", this.lastStep, starting), "medium");
    this.replay = new Clock(
      "Replay training",
      (starting) => this.advance("snapshot", this.lastSnapshot, starting),
      () => (prefersStillness() ? SPEEDS.slow : REPLAY_SPEED),
    );
    this.strip = element("div", { className: "strip", tabIndex: 0, role: "group", ariaLabel: "The sequence and the answers" });
    this.strip.onkeydown = ({ key }) => this.stepBy({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0);
    this.unitChoice = element("select", { ariaLabel: "Unit", onchange: () => this.move({ unit: this.unitChoice.selectedIndex }) });
    this.scrubber = element("input", { type: "range", min: 0, ariaLabel: "Training" });
    this.scrubber.oninput = () => {
      this.replay.stop();
      this.move({ snapshot: this.scrubber.valueAsNumber });
    };
    this.age = element("span", { className: "age" });
    this.cursors = element("div", { className: "cursors" });
    const stepping = [button("‹", () => this.stepBy(-1), "Previous step"), button("›", () => this.stepBy(1), "Next step")];
    this.root = element(
      "section",
      {},
      element("div", {}, this.steps.button, ...stepping, this.speed, this.unitChoice),
      this.strip,
      element("div", {}, this.replay.button, this.scrubber, this.age),
    );
  }

  show(panel, look) {
    const earlier = this.panel;
    this.isRevealed = this.look?.veiled && !look.veiled;
    [this.panel, this.look] = [panel, look];
    this.values = Object.fromEntries(Object.entries(panel.values).map(([name, text]) => [name, floats(text)]));
    [this.lastStep, this.lastSnapshot] = [panel.symbols.length - 1, panel.trained_for.length - 1];
    this.scrubber.max = this.lastSnapshot;
    this.isNewSequence = panel.symbols !== earlier?.symbols;
    if (this.isNewSequence) {
      this.step = Math.max(0, panel.right_answers.findIndex(Boolean));
      const tokens = [...panel.symbols].map((symbol, step) =>
        element("span", { onclick: () => this.stepBy(step - this.step) }, element("b", {}, symbol), element("small")),
      );
      this.strip.replaceChildren(...tokens);
    }
    if (panel.units !== earlier?.units) {
      this.unitChoice.replaceChildren(...Array.from({ length: panel.units }, (_, unit) => new Option(`unit ${unit + 1}`)));
    }
    this.isNewRun = panel.run !== earlier?.run;
    if (this.isNewRun || panel.trained_for.length !== earlier.trained_for.length) {
      [this.snapshot, this.unit] = [this.lastSnapshot, panel.first_unit];
    }
  }

  // Runs after every panel has its data, and before the charts are drawn.
  connect() {
    const { plot } = this.panels.get("heatmaps");
    plot.parentElement.append(this.cursors);
    this.cursors.replaceChildren(...Object.keys(this.values).map(() => element("div", {}, element("i"), element("b"))));
    plot.parentElement.onclick = (event) => this.pick(event);
    this.move({ snapshot: this.snapshot, ...(this.isNewSequence && { step: this.step }) });
    // Training outruns the eye, so a new run is shown forming, unless the visitor prefers stillness.
    if ((this.isNewRun || this.isRevealed) && !this.look.veiled && !prefersStillness()) this.replay.start();
  }

  advance(what, last, starting) {
    this.move({ [what]: starting ? (this[what] === last ? 0 : this[what]) : Math.min(last, this[what] + 1) });
    return this[what] < last;
  }

  stepBy(count) {
    if (!count) return;
    this.steps.stop();
    this.move({ step: Math.max(0, Math.min(this.lastStep, this.step + count)) });
  }

  pick({ clientX, clientY }) {
    for (const map of this.cursors.children) {
      const box = map.getBoundingClientRect();
      const [across, down] = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
      if (across >= 0 && across < 1 && down >= 0 && down < 1) {
        this.steps.stop();
        this.move({ step: Math.floor(across * (this.lastStep + 1)), unit: Math.floor(down * this.panel.units) });
      }
    }
  }

  at(name, step, unit) {
    return step < 0 ? 0 : this.values[name][(this.snapshot * (this.lastStep + 1) + step) * this.panel.units + unit];
  }

  move(change) {
    Object.assign(this, change);
    if ("snapshot" in change) this.showSnapshot();
    const valuesAt = (step) => Object.fromEntries(Object.keys(this.values).map((name) => [name, this.at(name, step, this.unit)]));
    const title = `Unit ${this.unit + 1}, step ${this.step + 1}, reading “${this.panel.symbols[this.step]}”`;
    this.panels.get("diagram").fill(title, valuesAt(this.step), valuesAt(this.step - 1));
    this.unitChoice.selectedIndex = this.unit;
    const token = this.strip.children[this.step];
    this.strip.querySelector(".now")?.classList.remove("now");
    token.classList.add("now");
    if ("step" in change) this.strip.scrollLeft = token.offsetLeft - this.strip.clientWidth / 2;
    this.placeCursors();
  }

  showSnapshot() {
    const { answers, right_answers: right, trained_for: updates } = this.panel;
    const chart = this.panels.get("heatmaps");
    const data = chart.panel.data.map((map) => ({
      ...map,
      z: map.y.map((_, unit) => map.x.map((_, step) => this.at(map.name, step, unit))),
    }));
    chart.panel = { ...chart.panel, data };
    chart.hurry();
    this.scrubber.value = this.snapshot;
    this.scrubber.ariaValueText = this.age.textContent = `${updates[this.snapshot].toLocaleString("en")} updates`;
    answers[this.snapshot].forEach((answer, step) => {
      const mark = this.strip.children[step].lastChild;
      mark.textContent = answer && answer + (answer === right[step] ? "✓" : "✗");
      mark.className = answer === right[step] ? "" : "wrong";
    });
  }

  placeCursors() {
    const { data, layout } = this.panels.get("heatmaps").panel;
    const percent = (share) => `${100 * share}%`;
    this.cursors.style.inset = [..."trbl"].map((side) => `${layout.margin[side] * this.look.scale}px`).join(" ");
    const [steps, units] = [this.lastStep + 1, this.panel.units];
    data.forEach((map, index) => {
      const [left, right] = layout[map.xaxis.replace("x", "xaxis")].domain;
      const [bottom, top] = layout[map.yaxis.replace("y", "yaxis")].domain;
      const frame = this.cursors.children[index];
      frame.style.inset = [1 - top, 1 - right, bottom, left].map(percent).join(" ");
      const column = { left: percent(this.step / steps), width: percent(1 / steps) };
      Object.assign(frame.firstChild.style, column);
      Object.assign(frame.lastChild.style, column, { top: percent(this.unit / units), height: percent(1 / units) });
    });
  }

  close() {
    this.steps.stop();
    this.replay.stop();
  }
}
