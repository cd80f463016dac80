// Streamlit's sliders report on release only, and its answer takes a run of the page. Meanwhile this shows the board
// for the value under the thumb, if that is at hand. It goes by what the controls show, so no late answer can mislead it.

import { Stops } from "./stops.js";

const AHEAD_MS = 300; // from a view's first chart to the fetching of its likeliest slider's stops
const INPUT = 'input[type="range"], [role="radiogroup"]';
const same = (one, other) => one === other || Number(one) === Number(other);

export class Drag {
  message = { stops: {} };
  fetched = new Map(); // name: {query, stops}
  moved = new Map(); // name: its input, for as long as Streamlit keeps that widget
  stop = null; // {board, complete}, which is on show in place of the page's own board
  waiting = false; // the controls are at a value for which there is no board yet

  // `onChange` is called when `stop` or `waiting` changes between two of the page's messages.
  constructor(onChange, signal) {
    this.onChange = onChange;
    for (const type of ["pointerover", "pointerdown", "focusin"]) {
      document.addEventListener(type, ({ target }) => this.fetch(this.nameOf(target)), { capture: true, signal });
    }
    this.observer = new MutationObserver((changes) => this.notice(changes));
    signal.addEventListener("abort", () => this.close());
  }

  selector(name) {
    return `.st-key-controls [class*="st-key-${this.message.lesson}-${name}-"]`;
  }

  nameOf(target) {
    return Object.keys(this.message.stops).find((name) => target.closest?.(this.selector(name))?.querySelector(INPUT));
  }

  // What a control shows, spelled as in a link.
  valueOf(name) {
    const [input, { value, choices }] = [this.moved.get(name), this.message.stops[name]];
    if (!input?.isConnected) return value;
    if (choices.length) return choices[[...input.querySelectorAll('[role="radio"]')].findIndex((each) => each.ariaChecked === "true")] ?? value;
    const text = input.getAttribute("aria-valuetext");
    if (Number.isNaN(Number(text))) return "none"; // a word, such as "off"
    return this.fetched.get(name)?.stops.values.find((stop) => same(stop, text)) ?? text;
  }

  // Takes the page's message, and returns whether the page's own board has to stay hidden.
  update(message) {
    const earlier = this.message;
    this.message = message;
    if (message.view !== earlier.view || message.begun !== earlier.begun) [this.moved, this.aheadIsDue] = [new Map(), true];
    for (const [name, { query, stops }] of this.fetched) {
      if (message.stops[name]?.query === query && message.view === earlier.view) continue;
      stops.close();
      this.fetched.delete(name);
    }
    this.answered = Boolean(message.board) || (this.answered && message.query === earlier.query);
    if (this.aheadIsDue && this.answered) setTimeout(() => this.fetch(this.message.ahead), AHEAD_MS);
    this.aheadIsDue &&= !this.answered;
    const controls = document.querySelector(".st-key-controls");
    if (controls) this.observer.observe(controls, { subtree: true, childList: true, attributeFilter: ["aria-valuetext", "aria-checked"] });
    this.decide();
    return Boolean(this.stop || this.waiting);
  }

  fetch(name) {
    const { lesson, stops: { [name]: control } } = this.message;
    if (!control || this.closed) return;
    const { query } = control;
    if (!this.fetched.has(name)) this.fetched.set(name, { query, stops: new Stops(lesson, query, name, () => this.followSoon()) });
    this.fetched.get(name).stops.fetch(this.valueOf(name));
  }

  // Only a visitor changes a widget's value. The page replaces the widget instead (ui/controls.py).
  notice(changes) {
    for (const { type, target } of changes) {
      const name = type === "attributes" && this.nameOf(target);
      if (!name) continue;
      this.moved.set((this.latest = name), target.closest(INPUT));
      this.fetch(name);
    }
    this.followSoon();
  }

  followSoon() {
    this.frame ??= requestAnimationFrame(() => {
      const { stop, waiting } = this;
      this.frame = null;
      this.decide();
      if (!this.closed && (stop !== this.stop || waiting !== this.waiting)) this.onChange();
    });
  }

  decide() {
    const { stops: controls, status } = this.message;
    const unreported = Object.keys(controls).filter((name) => !same(this.valueOf(name), controls[name].value));
    const name = unreported[0] ?? this.latest;
    // One control's stops are for the reported values of all the others.
    const stop = unreported.length < 2 && controls[name] && this.moved.get(name)?.isConnected && this.fetched.get(name)?.stops.at(this.valueOf(name));
    const pageKnowsMore = ["done", "refused"].includes(status.state) || (this.answered && ["more", "stopped"].includes(status.state) && !stop?.complete);
    this.stop = (stop && (unreported.length || !pageKnowsMore) && stop) || null;
    this.waiting = unreported.length > 0 && !this.stop;
  }

  close() {
    this.closed = true;
    this.observer.disconnect();
    for (const { stops } of this.fetched.values()) stops.close();
  }
}
