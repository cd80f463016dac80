// Plays a lecture, or a lesson's guide: the card, the walk from step to step, predictions, homework and presenter mode.

import { clickerDirection, isDialogOpen } from "../clicker.js";
import { button, element, plainText, setHtml } from "../dom.js";
import { Prediction } from "../predict/prediction.js";
import { enliven } from "../prose.js";
import { markTerms } from "../terms.js";
import { addressOf } from "./address.js";
import { openDialog } from "./dialog.js";
import { showHandIn } from "./hand-in.js";
import { Notes } from "./notes.js";
import { showOverview } from "./overview.js";
import { Stage } from "./stage.js";
import { Work } from "./work.js";

const AHEAD = [1, 2, 3, -1]; // the steps that are fetched while one is on show
const DEPARTED = "<p><i>You have changed other settings. Reset restores this step.</i></p>";

export class Lecture {
  // `go` takes changes to the address, and `walked`: the direction of the press that led there.
  constructor(source, go) {
    [this.source, this.go] = [source, go];
    this.stage = new Stage(source, (changes) => (this.work.note(this.at, { changes }), this.showCard()));
    this.prediction = new Prediction(this.stage.board, (prediction) => this.work.note(this.at, { prediction }));
    this.stage.screen.before(this.prediction.root);
    this.notes = new Notes((direction) => this.walk(direction), (event) => this.onKey(event));

    const toggle = (label, name) => button(label, () => go({ [name]: !this.state[name] }));
    this.switches = { predict: toggle("Predict first", "predict"), homework: toggle("Homework", "homework"), present: toggle("Present", "present") };
    this.tools = {
      overview: button("Overview", () => showOverview(this.lecture, this.at, (at) => go({ step: at + 1 }))),
      reset: button("Reset", () => (this.work.note(this.at, { changes: {} }), this.openExperiment(), this.showCard())),
      notes: button("Notes", () => this.openNotes()),
      lesson: element("a", { className: "button", target: "_blank", textContent: "Open the lesson" }),
      handIn: Object.assign(button("Hand in", () => showHandIn(this.lecture, this.work, source, () => this.showStep())), { className: "primary" }),
    };
    this.tools.notes.className = this.switches.present.className = "projector"; // a phone has no room for them
    this.home = element("a", { className: "button", textContent: "Home" });
    this.title = element("h1");
    this.introduction = element("div", { className: "prose introduction" });
    this.card = element("div", { className: "prose", ariaLive: "polite" });
    this.back = button("Back", () => this.walk(-1));
    this.next = Object.assign(button("Next", ({ detail }) => this.walk(1, detail > 1)), { className: "primary" });
    this.problems = element("div", { className: "problems", role: "status" });
    this.answer = element("textarea", { rows: 2, ariaLabel: "Your answer", placeholder: "Your answer: what happened, and why? This browser keeps it as you type." });
    this.answer.oninput = () => (this.work.note(this.at, { answer: this.answer.value }), this.showProblems());
    this.below = element("div", { className: "prose" });

    const header = element("header", { className: "actions" }, this.title, this.home, ...Object.values(this.tools), ...Object.values(this.switches));
    const guide = element("div", { className: "guide" }, this.card, element("div", { className: "actions" }, this.back, this.next));
    this.reading = element("div", { className: "reading" }, this.stage.worked, this.below);
    const screen = element("div", { className: "first" }, header, this.introduction, guide, this.problems, this.stage.root, this.answer);
    this.root = element("main", { className: "lecture" }, screen, this.reading);
    this.root.addEventListener("click", (event) => this.followLink(event));
    addEventListener("keydown", (event) => this.root.isConnected && this.onKey(event), { capture: true });
    addEventListener("storage", () => this.step && this.state.homework && this.followOtherTab());
  }

  followOtherTab() {
    const before = JSON.stringify(this.work.at(this.at));
    this.work.reload();
    if (JSON.stringify(this.work.at(this.at)) !== before) this.showStep();
  }

  // `state` is the address. A step that is still the same is left as it is, with its controls and its prediction.
  show(lecture, state, walked = 0) {
    const [before, was, edited] = [this.step, this.state, lecture !== this.lecture];
    const restarted = lecture.title !== this.lecture?.title || state.homework !== was?.homework;
    if (restarted || edited) this.work = new Work(lecture, state.homework);
    const same = (step) => JSON.stringify({ ...step, line: 0, link_line: 0, notes: 0, problems: 0 });
    [this.lecture, this.state, this.at] = [lecture, state, state.step - 1];
    this.step = lecture.steps[this.at];
    const moved = restarted || (edited ? same(before) !== same(this.step) : before !== this.step);
    if (moved || state.predict !== was.predict) this.showStep(walked);
    else if (edited) this.fetchAhead(this.step);
    this.showFrame();
  }

  showStep(walked = 0) {
    const { step, state } = this;
    if (!state.homework) this.work.note(this.at, { changes: {} });
    const done = this.work.at(this.at);
    const asks = step.choices.length || step.predict || ((state.predict || state.homework) && (step.lesson || step.afterwards));
    // The board on show waits for the next one, unless either has a result to hide.
    if (!step.lesson || ((this.veiled || asks) && !this.source.atHand(step, done.changes ?? {}))) this.stage.close();
    // In homework a result that was seen stays seen. In class, a question is put again unless Back led to it.
    this.veiled = Boolean(asks) && (state.homework ? !done.revealed : walked >= 0);
    this.root.classList.toggle("slide", !step.lesson);
    this.root.classList.toggle("asks", Boolean(asks));
    if (asks && (step.lesson || step.choices.length)) this.prediction.begin({ choices: step.choices, saved: done.prediction });
    else this.prediction.end();
    if (asks && !this.veiled && (step.lesson || step.choices.length)) this.prediction.reveal();
    this.answer.value = done.answer ?? "";
    this.openExperiment();
    this.showCard();
    scrollTo(0, 0);
  }

  async openExperiment() {
    const { step } = this;
    if (step.lesson) await this.stage.open(step, this.work.at(this.at).changes);
    this.fetchAhead(step);
  }

  // One at a time, and only while this step is on show. A student's slider waits until the pointer nears it.
  async fetchAhead(step) {
    const { at, lecture, source } = this;
    for (const offset of AHEAD) {
      if (step !== this.step) return;
      const ahead = lecture.steps[at + offset] ?? (offset === 1 && lecture.after ? (await source.lecture(lecture.after).catch(() => null))?.steps[0] : null);
      if (ahead?.lesson) await source.prepare(ahead, {});
      if (offset === 1 && ahead?.lesson && this.state.present) this.stage.rehearse(source.atHand(ahead, {}));
      if (offset === 1 && step.lesson && step === this.step && this.state.present) this.stage.prepare();
    }
  }

  showFrame() {
    const { lecture, state, tools, step } = this;
    document.title = `${plainText(step.title)} · ${plainText(lecture.title) || "rnnviz"}`;
    document.documentElement.classList.toggle("presenting", state.present);
    setHtml(this.title, lecture.title || "Lecture");
    setHtml(this.introduction, this.at || lecture.below ? "" : lecture.introduction);
    setHtml(this.below, lecture.below ?? "");
    enliven(this.below);
    for (const [name, toggle] of Object.entries(this.switches)) toggle.setAttribute("aria-pressed", state[name]);
    this.home.href = addressOf(state.lecture === "draft" ? { edit: true } : { home: true, homework: state.homework, predict: state.predict });
    this.home.textContent = state.lecture === "draft" ? "Edit" : "Home";
    this.home.hidden = !(state.lecture || this.source.hasHome) || state.present;
    this.switches.predict.hidden = tools.notes.hidden = state.homework;
    this.switches.homework.hidden = state.present;
    tools.handIn.hidden = this.answer.hidden = !state.homework;
    tools.reset.hidden = !step.lesson;
    this.showCard();
    this.showProblems();
  }

  showCard() {
    const { lecture, step, at, veiled, stage } = this;
    const heading = `<h2><span>Step ${at + 1} of ${lecture.steps.length}</span> ${step.title}</h2>`;
    const ending = step.lesson && step.afterwards && stage.departs ? DEPARTED : step.afterwards;
    setHtml(this.card, `<div class="${step.lesson ? "card" : "words"}">${heading}${step.text} <div class="${veiled ? "unsaid" : "said"}">${ending}</div></div>`);
    markTerms(this.card);
    const last = at === lecture.steps.length - 1;
    this.back.disabled = !at && !lecture.before;
    this.next.disabled = last && !veiled && !lecture.after;
    this.next.textContent = veiled ? "Show" : last && lecture.after ? "Next lesson" : "Next";
    const link = step.lesson && !this.state.present && !veiled && this.source.lessonLink(step, stage.changes);
    Object.assign(this.tools.lesson, { href: link || "", hidden: !link });
    this.reading.hidden = veiled;
    Object.assign(this.root.dataset, { step: at + 1, veiled });
    this.notes.show(lecture, at, veiled);
  }

  showProblems() {
    const problems = [...(this.at ? [] : this.lecture.problems), this.lecture.outdated, ...this.step.problems, this.work.problem];
    this.problems.replaceChildren(...problems.filter(Boolean).map((textContent) => element("p", { textContent })));
  }

  // `repeated`: a double click or a held key, which must not use up a question of the homework.
  walk(direction, repeated = false) {
    const { lecture, at } = this;
    if (repeated && this.state.homework) return;
    const neighbour = direction > 0 ? lecture.after : lecture.before;
    if (this.veiled && direction > 0) this.reveal();
    else if (lecture.steps[at + direction]) this.go({ step: at + direction + 1 }, direction);
    else if (neighbour) this.go({ lecture: neighbour, step: direction > 0 ? 1 : Infinity }, direction);
  }

  reveal() {
    this.veiled = false;
    if (this.step.lesson || this.step.choices.length) this.prediction.reveal();
    this.work.note(this.at, { revealed: true, revealedAt: this.work.at(this.at).changes ?? {} });
    this.showCard();
  }

  openNotes() {
    if (this.notes.open()) this.showCard();
    else openDialog("Notes", element("p", { textContent: "The browser blocked the second window. Allow pop-ups for this page, and press Notes again." }));
  }

  // A text's link to a lesson leads wherever the source has that lesson.
  followLink(event) {
    const link = event.target.closest(".prose a[href]");
    if (!link || /^(https?:|#)/i.test(link.getAttribute("href"))) return;
    const target = this.source.linkTarget(link.getAttribute("href"));
    event.preventDefault();
    if (target) open(target, "_blank", "noopener");
    else openDialog("This link needs rnnviz", element("div", { innerHTML: this.source.fixedReason }));
  }

  onKey(event) {
    if (event.key === "Escape" && this.state.present && !isDialogOpen()) this.go({ present: false });
    const inNotes = event.view !== window;
    const direction = clickerDirection(event, this.state.present || inNotes);
    if (!direction || event.target === this.answer) return;
    event.preventDefault();
    this.walk(direction, event.repeat);
  }

  close() {
    this.notes.close();
    this.stage.close();
    this.lecture = this.step = null;
    document.documentElement.classList.remove("presenting");
  }
}
