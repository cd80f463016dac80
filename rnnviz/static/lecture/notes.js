// The presenter's second window: the notes, the answer, the next step and the time. The player's page fills it.

import { button, element } from "../dom.js";

const STYLE = `
  body { max-width: 46em; margin: 1em auto; padding: 0 1em; font: 20px/1.4 system-ui, sans-serif; color-scheme: light dark }
  html { color-scheme: light dark }
  nav { display: flex; gap: 0.5em; align-items: center } nav time { margin-left: auto; font-size: 1.4em; font-variant-numeric: tabular-nums }
  button { padding: 0.3em 0.9em; font: inherit } h1 { font-size: 1.3em } h2 { margin: 1em 0 0; font-size: 0.8em; opacity: 0.75 }
  p { margin: 0.3em 0 } .notes p { white-space: pre-line; font-size: 1.2em }`;

const section = (heading, className, ...content) => element("section", { className }, element("h2", { textContent: heading }), ...content);

export class Notes {
  // `walk` takes 1 or −1, and `onKey` gets the window's keys, so that a clicker works whichever window has the focus.
  constructor(walk, onKey) {
    [this.walk, this.onKey] = [walk, onKey];
    addEventListener("pagehide", () => this.close()); // it could no longer follow
  }

  // False if the browser blocks the window.
  open() {
    if (this.window?.closed === false) return this.window.focus(), true;
    this.window = open("", "_blank", "popup,width=760,height=640");
    if (!this.window) return false;
    const { document: page } = this.window;
    const clock = element("time");
    let began = Date.now();
    const tick = () => (clock.textContent = `${Math.floor((Date.now() - began) / 60000)}:${new Date(Date.now() - began).toISOString().slice(17, 19)}`);
    this.window.setInterval(tick, 500);
    tick();
    this.main = element("main");
    const buttons = [button("Back", () => this.walk(-1)), button("Next", () => this.walk(1)), clock, button("Restart the clock", () => ((began = Date.now()), tick()))];
    [page.title, page.documentElement.lang] = ["Presenter's notes", "en"];
    page.head.append(element("style", { textContent: STYLE }));
    page.body.append(element("nav", {}, ...buttons), this.main);
    this.window.addEventListener("keydown", this.onKey);
    return true;
  }

  show({ steps, withheld }, at, veiled) {
    if (this.window?.closed !== false) return;
    const { title, notes, choices, afterwards } = steps[at];
    const answer = choices.filter(({ right }) => right).map(({ html }) => `<p>✓ ${html}</p>`).join("") + afterwards;
    const none = withheld ? "The notes are not sent to this page. To see them, open the lecture's file in rnnviz." : "This step has no notes.";
    this.main.replaceChildren(
      element("h1", { innerHTML: `Step ${at + 1} of ${steps.length}: ${title}` }),
      section("Notes", "notes", ...(notes.length ? notes : [none]).map((textContent) => element("p", { textContent }))),
      answer && section(veiled ? "The answer, still hidden from the class" : "The answer", "answer", element("div", { innerHTML: answer })),
      section("Next", "next", element("p", { innerHTML: steps[at + 1]?.title ?? "This is the last step." })),
    );
  }

  close() {
    this.window?.close();
  }
}
