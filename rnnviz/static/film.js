// Plays a board step by step (charts/film.py). It only swaps panels; Python computed them all.

import { adjustableClock } from "./clock.js";
import { button, element, setHtml } from "./dom.js";

export class Film {
  constructor(panel, fileName, panels) {
    this.panels = panels;
    [this.clock, this.speed] = adjustableClock((starting) => this.advance(starting), "slow");
    this.scrubber = element("input", { type: "range", min: 0, ariaLabel: "Step" });
    this.scrubber.oninput = () => this.stepBy(this.scrubber.valueAsNumber - this.at);
    this.label = element("b");
    const stepping = [button("‹", () => this.stepBy(-1), "Previous step"), button("›", () => this.stepBy(1), "Next step")];
    this.style = element("style");
    this.root = element("section", {}, this.clock.button, ...stepping, this.speed, this.scrubber, this.label, this.style);
  }

  // A visitor who has moved to a step stays at it while the film keeps its length.
  show(panel, look) {
    if (panel.stills.length !== this.stills?.length || this.at === this.start) this.at = panel.start;
    [this.stills, this.start, this.look] = [panel.stills, panel.start, look];
    this.scrubber.max = this.last = this.stills.length - 1;
  }

  // Runs after every panel has its data, and before the charts are drawn.
  connect(sentence) {
    this.sentence = sentence;
    this.showStill();
  }

  showStill() {
    const { label, sentence, panels } = this.stills[this.at];
    this.scrubber.value = this.at;
    this.scrubber.ariaValueText = this.label.textContent = label;
    setHtml(this.sentence, sentence);
    // The worked lines lie outside the board, where the page may replace them at any time. A style rule outlasts that.
    this.style.textContent = `.worked [data-still] { display: none } .worked [data-still="${this.at}"] { display: block !important }`;
    for (const panel of panels) this.panels.get(panel.name).show(panel, this.look);
  }

  goTo(step) {
    this.at = Math.max(0, Math.min(this.last, step));
    this.showStill();
    this.root.dispatchEvent(new Event("still", { bubbles: true })); // a drawing is made anew, without what was drawn on it
    for (const { name } of this.stills[this.at].panels) this.panels.get(name).hurry?.();
  }

  advance(starting) {
    this.goTo(starting && this.at === this.last ? 0 : this.at + !starting);
    return this.at < this.last;
  }

  stepBy(count) {
    this.clock.stop();
    this.goTo(this.at + count);
  }

  reset() {
    this.clock.stop();
    this.at = this.start;
  }

  close() {
    this.clock.stop();
  }
}
