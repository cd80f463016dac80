// The board inside a Streamlit page: takes the messages of ui/watch.py, and asks for news while work goes on.

import { Board } from "./board.js";
import { keepDraft, keepLines } from "./boxes.js";
import { clickerDirection, isDialogOpen } from "./clicker.js";
import { button, element, setHtml } from "./dom.js";
import { Drag } from "./drag.js";
import { addOnce } from "./lecture/adding.js";
import { Prediction } from "./predict/prediction.js";
import { isConnected, press, takeAnswer } from "./presses.js";
import { markTerms } from "./terms.js";
import { Typing } from "./typing.js";

const ABOVE = ".st-key-guide, .st-key-controls, .st-key-views";
const SMALLEST_HEIGHT = 360;
const NO_ANSWER_MS = 10000; // after which it asks again, as when the connection was down for a moment

function load(tag, properties) {
  return new Promise((onload, onerror) => document.head.append(element(tag, { ...properties, onload, onerror })));
}

const loaded = Promise.all([
  load("script", { src: new URL("vendor/plotly.js", import.meta.url) }),
  load("link", { rel: "stylesheet", href: new URL("board.css", import.meta.url) }),
]);

class Stage {
  constructor(parent) {
    const page = document.querySelector(".stApp");
    this.board = new Board(page);
    this.text = element("span");
    this.progress = element("progress", { ariaLabel: "Progress" });
    this.stop = button("Stop", () => this.send(this.message.status.state === "stopped" ? "resume" : "stop"));
    this.status = element("div", { className: "status", role: "status" }, this.text, this.progress, this.stop);
    this.prediction = new Prediction(this.board);
    this.worked = element("div", { className: "worked" });
    this.pointer = element("style");
    this.screen = element("div", { className: "screen" }, this.status, this.board.root);
    this.root = element("div", { className: "stage" }, this.prediction.root, this.screen, this.worked, this.pointer);
    this.root.onclick = ({ target }) => {
      const picked = target.closest("[data-pick]");
      if (picked) this.send("pick", picked.dataset.pick);
    };
    parent.append(this.root);

    this.ending = new AbortController();
    const { signal } = this.ending;
    this.drag = new Drag(() => this.follow(), signal);
    this.typing = new Typing((board, text) => this.preview(board, text), signal);
    addEventListener("resize", () => this.fit(), { signal });
    addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal });
    addEventListener("keydown", keepDraft, { capture: true, signal });
    addEventListener("paste", (event) => keepLines(event, this.message.joins), { capture: true, signal });
    const fitSoon = () => requestAnimationFrame(() => this.fit()); // resizing within the callback is reported as a loop
    this.observers = [new MutationObserver(() => this.board.restyle()), new ResizeObserver(fitSoon)];
    this.observers[0].observe(page, { attributes: true });
    for (const above of document.querySelectorAll(ABOVE)) this.observers[1].observe(above);
    this.observers[1].observe(this.prediction.root);
    this.observers.push(new MutationObserver(() => markTerms(this.board.sentence)));
    this.observers[2].observe(this.board.sentence, { childList: true });
  }

  take(message, trigger) {
    const earlier = this.message;
    [this.message, this.trigger] = [message, trigger];
    const { board, status, view } = message;
    if (earlier?.status.poll && earlier.server !== message.server) this.restarted = message.query;
    this.showStatus(status);
    if (board) [this.committed, this.committedTo] = [board, view + message.query];
    const stale = this.committedTo !== view + message.query;
    this.ask(message, stale);
    this.fit();
    if (message.begun && message.begun !== earlier?.begun) this.board.reset();
    this.point(message);
    if (board) setHtml(this.worked, board.worked);
    const typedOn = this.typing.isAhead(message.typed);
    const movedOn = this.drag.update(message);
    if (board && !movedOn && !typedOn) this.board.show(board, view, status.state !== "running");
    this.follow();
    Object.assign(this.root.dataset, { state: status.state, query: message.query, view, guide: message.guide ?? 0, present: Boolean(message.present) });
    this.poll(status.poll);
    addOnce(message.added);
    takeAnswer(message.pressed);
  }

  // `asked` changes with each new question. A stale board belongs to the last one, so it stays veiled until it is replaced.
  ask({ asked = 0, veil, choices = [] }, stale) {
    const { prediction } = this;
    const offered = JSON.stringify(choices);
    if (asked && (asked !== this.asked || (veil && offered !== this.offered))) {
      prediction.begin({ choices, saved: asked === this.asked ? prediction.value : null });
      [this.asked, this.offered] = [asked, offered];
    }
    document.body.classList.toggle("asking", Boolean(asked));
    if (stale && this.board.veiled) return;
    if (!asked && this.asked) prediction.end();
    else if (!veil && prediction.open) prediction.reveal();
    this.asked = asked;
  }

  // Marks the controls and the parts of the board that the guide's step is about.
  point({ lesson, focus = [] }) {
    this.board.point(focus);
    const labels = focus.map((name) => `[class*="st-key-${lesson}-${name}-"] [data-testid="stWidgetLabel"] p`);
    setHtml(this.pointer, labels.length ? `.st-key-controls :is(${labels}) { background: var(--pointed); font-weight: 700 }` : "");
  }

  // Shows the board for what the controls say. While there is none, the last one fades.
  follow() {
    const { stop, waiting } = this.drag;
    const stale = waiting || (!stop && this.committedTo !== this.message.view + this.message.query);
    const board = stop?.board ?? this.committed;
    if (!stale && !this.typing.wanted && board !== this.board.board) this.preview(board);
    this.root.classList.toggle("stale", stale);
    this.root.classList.toggle("ahead", Boolean(stop));
  }

  preview(board, typed = "") {
    if (board ?? this.committed) this.board.show(board ?? this.committed, this.message.view, true);
    this.root.dataset.typed = board ? typed : "";
  }

  poll(delay) {
    clearTimeout(this.timer);
    if (this.message.status.poll) this.timer = setTimeout(() => this.send("poll"), delay);
  }

  // Of two requests that arrive together Streamlit keeps the later, so the next poll waits for this one's answer.
  send(request, value = Date.now()) {
    if (isConnected()) this.trigger(request, value);
    this.poll(NO_ANSWER_MS);
  }

  showStatus({ state, text = "", share }) {
    const restarted = this.restarted === this.message.query ? "The server changed, so this run began again. " : "";
    this.text.textContent = restarted + text;
    this.status.hidden = !this.text.textContent;
    this.progress.hidden = share === undefined;
    this.progress.value = share ?? 0;
    this.stop.hidden = ["done", "refused", "busy"].includes(state);
    this.stop.textContent = state === "stopped" ? "Resume" : "Stop";
  }

  // The board takes what is left of the first screen.
  fit() {
    const scroller = this.root.closest('[data-testid="stMain"]');
    const top = this.screen.getBoundingClientRect().top + (scroller?.scrollTop ?? 0);
    const height = Math.min(this.message?.height * innerHeight || Math.max(innerHeight - top - 8, SMALLEST_HEIGHT), 0.62 * innerWidth);
    this.root.style.setProperty("--height", `${Math.round(height)}px`);
  }

  // Outside presenter mode, a clicker only shows a hidden result.
  onKey(event) {
    const { present, veil } = this.message;
    if (event.key === "Escape" && present && !isDialogOpen()) document.querySelector('[class*="st-key-present-"] input').click();
    const direction = clickerDirection(event, present);
    if (!(present ? direction : veil && direction > 0)) return;
    event.preventDefault();
    event.stopPropagation();
    press(direction > 0 ? "next" : "back");
  }

  close() {
    clearTimeout(this.timer);
    this.ending.abort();
    this.observers.forEach((observer) => observer.disconnect());
    this.board.clear();
    this.root.remove();
  }
}

let stage = null;

export default async function ({ parentElement, data, setTriggerValue }) {
  await loaded;
  if (!parentElement.isConnected) return;
  if (stage?.root.parentElement !== parentElement) {
    stage?.close();
    stage = new Stage(parentElement);
  }
  const mine = stage;
  mine.take(JSON.parse(new TextDecoder().decode(data)), setTriggerValue);
  return () => setTimeout(() => mine.root.isConnected || mine.close());
}
