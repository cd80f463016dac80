// Saves homework as one HTML file with no script: each step's prediction, charts and written answer.

import { button, download, element, fileName, plainText } from "../dom.js";
import { attempt, Prediction } from "../predict/prediction.js";
import { openDialog } from "./dialog.js";
import { offScreen } from "./off-screen.js";

const FORMAT = 1;
const STYLE = `
  body { max-width: 56em; margin: 2em auto; padding: 0 1em; background: #fff; color: #1a1a1b; font: 17px/1.4 system-ui, sans-serif }
  article { margin-top: 2em; border-top: 2px solid #858585; break-inside: avoid } img { display: block; max-width: 100%; max-height: 26em }
  .board { height: auto } .given { padding: 0.4em 0.8em; border-left: 0.3em solid #1a80c4; background: #1a80c417; white-space: pre-wrap; overflow-wrap: anywhere }`;

const paragraph = (textContent, className = "") => element("p", { textContent, className });
const given = (label, words) => element("p", { className: "given" }, element("b", { textContent: `${label}: ` }), words || "not given");

// The rules that a board's tables and coloured texts need.
function boardRules() {
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]);
  return rules.filter(({ selectorText }) => /^\.(board|equation)\b/.test(selectorText)).map(({ cssText }) => cssText).join("\n");
}

async function pictureOf(panel) {
  if (panel.svg) return element("img", { src: `data:image/svg+xml,${encodeURIComponent(await panel.svg())}`, alt: plainText(panel.panel.summary ?? "") });
  if (!panel.body) return ""; // a bar for playback
  const copy = panel.root.cloneNode(true);
  copy.querySelector(".save")?.remove();
  return element("div", { className: "board" }, copy);
}

// The lecture's own choice is shown, with its equation. One that the lecture has lost is shown as text.
function predictionOf({ choices }, { choice, number, sketches }) {
  const chosen = choices.find(({ html }) => html === choice);
  const parts = [
    choice && ["Chose “", chosen ? element("span", { innerHTML: chosen.html }) : plainText(choice), "”. "],
    number && `Typed ${number}${attempt(number).problem ? ", which could not be read as a number" : ""}. `,
    sketches && "Sketched on the chart.",
  ].filter(Boolean);
  return parts.length && element("span", {}, ...parts.flat());
}

// The step's pictures, sentence and link at these settings, with a prediction drawn in if there is one.
function resultOf(step, changes, saved, source) {
  const draw = async (board) => {
    const [drawn, prediction] = [await source.board(step, changes, { onPartial: () => {} }), new Prediction(board)];
    board.point(step.focus);
    board.show(drawn, step.lesson);
    if (saved) (prediction.begin({ saved }), prediction.reveal());
    const pictures = await Promise.all([...board.panels.values()].map(pictureOf));
    const link = paragraph(`Settings: /${step.lesson}?${new URLSearchParams({ ...step.query, ...changes })}`);
    return [...pictures, element("p", { innerHTML: drawn.sentence }), element("small", {}, link)];
  };
  return offScreen(draw).catch((error) => [paragraph(`The chart could not be drawn. ${error.message}`)]);
}

async function articleOf(step, at, { prediction, revealed, changes = {}, revealedAt = changes, answer }, source) {
  const article = element("article", { innerHTML: `<h2>${at + 1}. ${step.title}</h2>${step.text}` });
  if (step.lesson || step.choices.length) {
    article.append(given("My prediction", predictionOf(step, prediction ?? {})));
    if (!revealed) article.append(paragraph("The result was not opened."));
  }
  if (step.lesson && revealed) {
    article.append(...(await resultOf(step, revealedAt, prediction, source)));
    const moved = Object.keys({ ...changes, ...revealedAt }).filter((name) => changes[name] !== revealedAt[name]);
    const labels = moved.map((name) => step.controls.find((control) => control.name === name)?.label ?? name);
    if (moved.length) article.append(element("h3", { textContent: `After moving: ${labels.join(", ")}` }), ...(await resultOf(step, changes, null, source)));
  }
  article.append(given("My answer", answer));
  return article;
}

async function fileOf(lecture, work, source, report) {
  const page = document.implementation.createHTMLDocument(plainText(lecture.title) || "Homework");
  page.documentElement.lang = "en";
  page.head.insertAdjacentHTML(
    "afterbegin",
    `<meta charset="utf-8"><meta name="viewport" content="width=device-width"><meta name="rnnviz-homework-format" content="${FORMAT}">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">`,
  );
  page.head.append(element("style", { textContent: boardRules() + STYLE }));
  page.body.append(element("h1", { innerHTML: lecture.title }), given("Name", work.record.name), paragraph(`Saved on ${new Date().toLocaleString()}`));
  for (const [at, step] of lecture.steps.entries()) {
    report(`Drawing step ${at + 1} of ${lecture.steps.length}…`);
    page.body.append(await articleOf(step, at, work.at(at), source));
  }
  for (const [title, answer] of work.strays) page.body.append(element("article", {}, element("h2", { textContent: `No longer in the lecture: ${title}` }), given("My answer", answer)));
  return new Blob(["<!doctype html>\n", page.documentElement.outerHTML], { type: "text/html" });
}

// `onCleared` is called if the student deletes their answers.
export function showHandIn(lecture, work, source, onCleared) {
  const name = element("input", { value: work.record.name, oninput: () => work.change((record) => (record.name = name.value)) });
  const answered = lecture.steps.filter((_, at) => work.at(at).answer?.trim() || work.at(at).prediction).length;
  const status = element("p", { role: "status", textContent: `You have answered or predicted at ${answered} of ${lecture.steps.length} steps.` });
  const save = button("Save the file", async () => {
    save.disabled = true;
    const file = await fileOf(lecture, work, source, (text) => (status.textContent = text));
    download(`${fileName(`${plainText(lecture.title)} ${name.value}`) || "homework"}.html`, file);
    [save.disabled, status.textContent] = [false, "The file is in your downloads. Give it to your teacher: this page sends nothing."];
  });
  save.className = "primary";
  const clear = button("Delete my answers", () => confirm("Delete all your predictions and answers for this lecture?") && (work.clear(), dialog.close(), onCleared()));
  const dialog = openDialog("Hand in", element("label", { className: "actions" }, "Your name", name), status, element("div", { className: "actions" }, save, clear));
}
