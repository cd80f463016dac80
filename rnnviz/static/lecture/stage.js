// One step's controls and board. The boards come from a source: the server (served.js) or a published site (site.js).

import { Board } from "../board.js";
import { button, element, setHtml } from "../dom.js";
import { markTerms } from "../terms.js";
import { makeControl } from "./controls.js";
import { offScreen } from "./off-screen.js";

const STILLNESS_MS = 90; // of a control, after which its finished board is asked for

export class Stage {
  changes = {}; // the settings that the viewer has moved from the step's own values

  constructor(source, onChange = () => {}) {
    [this.source, this.onChange] = [source, onChange];
    this.board = new Board(document.body);
    this.controls = element("div", { className: "controls" });
    this.status = element("div", { className: "status", role: "status", hidden: true });
    this.message = element("div", { className: "message", role: "status", hidden: true });
    this.screen = element("div", { className: "screen" }, this.status, this.board.root, this.message);
    this.worked = element("div", { className: "worked" }); // for the page to place
    this.root = element("div", { className: "stage" }, this.controls, this.screen);
    this.screen.onclick = this.worked.onclick = ({ target }) => {
      const [, name, value] = target.closest("[data-pick]")?.dataset.pick.match(/(.*?)=(.*)/s) ?? [];
      if (name) this.change(name, value);
    };
    new MutationObserver(() => markTerms(this.board.sentence)).observe(this.board.sentence, { childList: true });
    this.theme = matchMedia("(prefers-color-scheme: dark)");
    this.theme.onchange = () => this.board.restyle();
  }

  // Resolves when the finished board is shown, or cannot be had.
  async open(step, changes = {}) {
    [this.step, this.changes, this.shown] = [step, changes, null];
    this.widgets = step.controls.map((control) => {
      const widget = makeControl(control, step.focus.includes(control.name), (value) => this.change(control.name, value), () => this.say(this.source.fixedReason));
      if (widget.root.dataset.kind === "slider") widget.root.onpointerenter = widget.root.lastChild.onfocus = () => this.prepare(control.name);
      return widget;
    });
    this.controls.replaceChildren(...this.widgets.map(({ root }) => root));
    this.board.reset();
    this.board.point(step.focus);
    await this.show(false);
  }

  // Fetches a slider's stops: by default, those of the one that the viewer is most likely to move.
  prepare(name) {
    const sliders = this.step.controls.filter(({ kind, fixed }) => kind === "slider" && !fixed).map((control) => control.name);
    name ??= sliders.find((each) => this.step.focus.includes(each)) ?? sliders[0];
    if (name) this.source.prepare(this.step, this.changes, name);
  }

  // Plotly's first drawing takes much longer than a later one, so the first chart is drawn ahead, out of sight.
  rehearse(board) {
    if (this.rehearsed || !board?.panels.some(({ kind }) => kind === "chart")) return;
    this.rehearsed = true;
    const draw = () => offScreen((unseen) => unseen.show(board, "rehearsal"));
    requestAnimationFrame(() => setTimeout(draw, STILLNESS_MS)); // once the step on show is painted
  }

  change(name, value) {
    const controlOf = (each) => this.step.controls.find((control) => control.name === each);
    // What was picked in a drawing may not exist once a control has moved.
    const kept = Object.entries(this.changes).filter(([each]) => controlOf(each) || !controlOf(name));
    const wanted = { ...Object.fromEntries(kept), [name]: value };
    if (value === controlOf(name)?.value) delete wanted[name];
    const possible = this.source.nearest(this.step, wanted, name);
    if (possible[name] !== wanted[name]) return this.say(this.source.fixedReason);
    const putBack = Object.keys(wanted).filter((each) => controlOf(each) && !(each in possible));
    this.changes = possible;
    this.show(true, putBack.length ? `${putBack.map((each) => controlOf(each).label).join(", ")} went back: here one control moves at a time.` : "");
    this.onChange(this.changes);
  }

  // Whether a setting has changed that the step does not invite the viewer to move.
  get departs() {
    return Object.keys(this.changes).some((name) => !this.step.focus.includes(name));
  }

  async show(moving, remark = "") {
    const { step, changes, source } = this;
    this.request?.abort();
    const { signal } = (this.request = new AbortController());
    step.controls.forEach(({ name, value, idleAt }, at) => {
      this.widgets[at].show(changes[name] ?? value);
      this.widgets[at].root.hidden = idleAt.some(([other, choice]) => changes[other] === choice);
    });
    this.message.hidden = true;
    this.report("running", remark);
    const draw = (board) => {
      this.root.classList.remove("stale");
      if (board === this.shown) return;
      this.board.show((this.shown = board), `${step.lesson}-${step.view}`, moving);
      if (!moving) setHtml(this.worked, board.worked);
    };
    const atHand = source.atHand(step, changes);
    if (atHand) draw(atHand);
    else this.root.classList.add("stale");
    try {
      if (moving) await new Promise((resolve) => setTimeout(resolve, STILLNESS_MS));
      if (signal.aborted) return;
      const onPartial = (board, text = "") => signal.aborted || (board && draw(board), this.report("running", text));
      const board = await source.board(step, changes, { signal, onPartial });
      await window.plotlyLoaded;
      if (signal.aborted) return;
      draw(board);
      setHtml(this.worked, board.worked);
      this.root.dataset.query = new URLSearchParams({ ...step.query, ...changes });
      this.report("done", remark);
    } catch (error) {
      if (signal.aborted) return;
      this.report("failed");
      this.say(element("p", { textContent: error.message }).outerHTML, button("Try again", () => this.show(false)));
    }
  }

  report(state, text = "") {
    this.root.dataset.state = state;
    this.status.hidden = !(this.status.textContent = text);
  }

  say(html, ...buttons) {
    this.message.replaceChildren(element("div", { innerHTML: html }), ...buttons, button("Close", () => (this.message.hidden = true)));
    this.message.hidden = false;
  }

  // Stops the work and the playback, and leaves nothing on show.
  close() {
    this.request?.abort();
    this.board.clear();
    this.controls.replaceChildren();
    for (const part of [this.worked, this.board.sentence, this.board.note]) setHtml(part, "");
    [this.shown, this.message.hidden] = [null, true];
    this.report("closed");
  }
}
