// The page on which the steps from "Add to lecture" are titled, reordered, removed and downloaded.

import { button, download, element, fileName } from "../dom.js";
import { addToDraft, asMarkdown, changeDraft, readDraft } from "./draft.js";

const field = (tag, ariaLabel, value, change, more = {}) => element(tag, { ariaLabel, value, oninput: ({ target }) => change(target.value), ...more });

export function showEditor(root) {
  const list = element("ol", { className: "draft" });
  const status = element("p", { className: "notice", role: "status" });
  const removed = [];

  function safely(action) {
    try {
      action();
      return true;
    } catch (error) {
      status.textContent = error.message;
    }
  }

  // By its id, since another tab may have changed the draft.
  const changeStep = (id, change) =>
    safely(() =>
      changeDraft(({ steps }) => {
        const at = steps.findIndex((step) => step.id === id);
        if (at >= 0) change(steps, at);
      }),
    );

  function row({ id, title, link, text }, at, { length }) {
    const action = (label, name, change, disabled = false) => {
      const made = button(label, () => (changeStep(id, change) && draw(), list.querySelector(`[data-id="${id}"] [data-action="${name}"]`)?.focus()), `${name}: step ${at + 1}`);
      made.dataset.action = name;
      return Object.assign(made, { disabled });
    };
    const move = (by) => (steps, from) => steps.splice(Math.max(0, from + by), 0, ...steps.splice(from, 1));
    const write = (name) => (value) => changeStep(id, (steps, index) => (steps[index][name] = value));
    const shown = link ? element("a", { href: link.slice(1), target: "_blank", textContent: link }) : element("span", { textContent: "A slide of text" });
    const item = element(
      "li",
      {},
      element(
        "div",
        {},
        field("input", `Title of step ${at + 1}`, title, write("title")),
        action("↑", "Move up", move(-1), at === 0),
        action("↓", "Move down", move(1), at === length - 1),
        action("Remove", "Remove", (steps, index) => removed.push([index, ...steps.splice(index, 1)])),
      ),
      field("textarea", `Words of step ${at + 1}`, text, write("text"), { rows: 2, placeholder: "What the class reads at this step. Markdown and $equations$ work." }),
      shown,
    );
    item.dataset.id = id;
    return item;
  }

  function save() {
    const draft = readDraft();
    download(`${fileName(draft.title) || "lecture"}.md`, new Blob([asMarkdown(draft)], { type: "text/markdown" }));
  }

  const thenDraw = (action) => () => safely(action) && draw();
  const title = field("input", "Title of the lecture", "", (value) => safely(() => changeDraft((draft) => (draft.title = value))), { className: "title" });
  const undo = button("Undo remove", thenDraw(() => changeDraft(({ steps }) => steps.splice(removed.at(-1)[0], 0, removed.pop()[1]))));
  const saver = Object.assign(button("Download the file", save), { className: "primary" });
  const play = element("a", { className: "button", href: "#lecture=draft", textContent: "Play it" });
  const slide = button("Add a slide of text", thenDraw(() => addToDraft({ title: "A new slide" })));

  const draw = () =>
    safely(() => {
      const draft = readDraft();
      title.value = draft.title;
      list.replaceChildren(...draft.steps.map(row));
      [undo.hidden, saver.disabled, play.hidden] = [!removed.length, !draft.steps.length, !draft.steps.length];
      status.textContent = draft.steps.length ? "" : "There is no step yet. Open a lesson, set its controls, and press “Add to lecture”.";
    });

  const lessons = element("a", { className: "button", href: ".", textContent: "Lessons" });
  const hint = element("p", { textContent: "To add a picture, go to Lessons and press “Add to lecture”. This draft stays in this browser. Download it to keep it, to edit it as text, or to publish it." });
  root.append(element("h1", { textContent: "Build a lecture" }), hint, element("div", { className: "actions" }, title, saver, play, slide, undo, lessons), status, list);
  document.title = "Build a lecture · rnnviz";
  draw();
  addEventListener("storage", draw);
  return () => removeEventListener("storage", draw);
}
