// The player's source on a server (player/routes.py): lectures by name, a visitor's own file, and boards on request.

import { Stops } from "../stops.js";
import { readAddress } from "./address.js";
import { showChooser } from "./chooser.js";
import { asMarkdown, readDraft } from "./draft.js";
import { showEditor } from "./editor.js";
import { start } from "./main.js";

const MOST_BOARDS = 60, MOST_SLIDERS = 12; // that are kept
const PATIENCE_MS = 500; // after which the work so far is shown, and between two such looks
const RETRY_MS = 3000;
const OPENED = "rnnviz-opened"; // the visitor's own lecture, which lasts as long as this tab
const [boards, sliders] = [new Map(), new Map()];
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));

async function ask(route, options) {
  let response;
  try {
    response = await fetch(`_rnnviz/${route}`, options);
  } catch {
    throw new Error("The server does not answer. Check the connection, and that rnnviz is still running.");
  }
  const answer = await response.json().catch(() => ({ error: `The server answered with error ${response.status}. Try again in a moment.` }));
  if (answer?.error) throw new Error(answer.error);
  return answer;
}

const read = (body) => ask("lecture", { method: "POST", body });

function keep(kept, most, key, value) {
  kept.set(key, value);
  const [[oldest, dropped]] = kept;
  if (kept.size > most) dropped.close?.(), kept.delete(oldest);
  return value;
}

const boardAddress = ({ lesson, query }, changes) =>
  `${lesson}?${new URLSearchParams([...Object.entries(query), ...Object.entries(changes).sort().map(([name, value]) => [`set.${name}`, value])])}`;

function stopsOf({ lesson, query }, changes, name, make = false) {
  const { [name]: _, ...others } = { ...query, ...changes };
  const key = JSON.stringify([lesson, name, Object.entries(others).sort()]);
  return sliders.get(key) ?? (make && keep(sliders, MOST_SLIDERS, key, new Stops(lesson, others, name)));
}

const valueOf = (step, changes, name) => changes[name] ?? step.controls.find((control) => control.name === name).value;

async function finishedBoard(address, signal) {
  for (;;) {
    const { board, complete } = await ask(`board/${address}`, { signal });
    if (complete) return keep(boards, MOST_BOARDS, address, board);
    await pause(RETRY_MS);
  }
}

let followed = null; // the manifest of the lecture that the server was started with

const source = {
  hasHome: true,

  async lecture(name) {
    if (name === "draft") return read(asMarkdown(readDraft()));
    if (name === "opened") return JSON.parse(sessionStorage.getItem(OPENED));
    if (name) return ask(`lecture?${new URLSearchParams({ name })}`);
    return (followed ??= await ask("lecture"));
  },

  home(root) {
    root.classList.add("narrow");
    if (readAddress().edit) return showEditor(root);
    return showChooser(root, ask("lectures"), async (file) => {
      sessionStorage.setItem(OPENED, JSON.stringify(await read(file)));
      location.hash = "lecture=opened";
    });
  },

  async board(step, changes, { signal, onPartial }) {
    const address = boardAddress(step, changes);
    if (boards.has(address)) return boards.get(address);
    let waiting = true;
    (async () => {
      for (await pause(PATIENCE_MS); waiting; await pause(PATIENCE_MS)) {
        const { board, text } = await ask(`board-so-far/${address}`, { signal });
        if (waiting) onPartial(board, text);
      }
    })().catch(() => {}); // the request for the finished board fails in the same way
    return finishedBoard(address, signal).finally(() => (waiting = false));
  },

  atHand(step, changes) {
    const atStop = ({ name }) => (stopsOf(step, changes, name) || null)?.at(valueOf(step, changes, name))?.board;
    return boards.get(boardAddress(step, changes)) ?? step.controls.map(atStop).find(Boolean);
  },

  async prepare(step, changes, name) {
    const address = boardAddress(step, changes);
    if (name) await stopsOf(step, changes, name, true).fetch(valueOf(step, changes, name));
    else if (!boards.has(address)) await finishedBoard(address).catch(() => {});
  },

  nearest: (step, changes) => changes,
  lessonLink: ({ lesson, query }, changes) => `${lesson}?${new URLSearchParams({ ...query, ...changes })}`,
  linkTarget: (href) => href,
};

const showEdited = start(source);

// Follows edits to the lecture's file. The presenter's own page looks more often than a student's.
for (;;) {
  await pause(followed?.withheld ? 15000 : 700);
  const { lecture, edit, home } = readAddress();
  if (!followed || lecture || edit || home || document.hidden) continue;
  const edited = await ask(`lecture?${new URLSearchParams({ since: followed.edition })}`).catch(() => pause(RETRY_MS));
  if (edited) showEdited((followed = edited));
}
