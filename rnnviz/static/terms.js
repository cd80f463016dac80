// Marks the glossary's terms in a text. A click, a tap, Enter or Space opens a term's definition beside it.

import { element } from "./dom.js";
import GLOSSARY from "./glossary.js"; // made from lectures/glossary.md

const UNMARKED = "math, code, pre, a, button, summary, h1, h2, h3, th, .term";
const entries = new Map(GLOSSARY.flatMap((entry) => entry[0].map((spelling) => [spelling, entry])));
const longestFirst = [...entries.keys()].sort((one, other) => other.length - one.length);
const PATTERN = new RegExp(`\\b(${longestFirst.join("|").replaceAll(" ", "\\s")})s?\\b`, "gi");
const definition = element("div", { className: "definition", id: "definition", role: "status", hidden: true });
let opened = null;

function entryOf(words) {
  const spelling = words.replace(/\s/g, " ");
  return entries.get(spelling) ?? entries.get(spelling.toLowerCase());
}

// Only the first use of each term is marked. Doing it again changes nothing.
export function markTerms(root) {
  const seen = new Set([...root.querySelectorAll(".term")].map((term) => entries.get(term.dataset.term)));
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest(UNMARKED)) texts.push(walker.currentNode);
  for (const text of texts) {
    const pieces = [];
    let end = 0;
    for (const { 0: words, 1: spelling, index } of text.data.matchAll(PATTERN)) {
      const entry = entryOf(spelling);
      if (!entry || seen.has(entry)) continue;
      seen.add(entry);
      const term = element("span", { className: "term", tabIndex: 0 }, words);
      for (const [name, value] of [["role", "button"], ["aria-expanded", false], ["data-term", entry[0][0]]]) term.setAttribute(name, value);
      pieces.push(text.data.slice(end, index), term);
      end = index + words.length;
    }
    if (pieces.length) text.replaceWith(...pieces, text.data.slice(end));
  }
}

function close() {
  opened?.setAttribute("aria-expanded", false);
  [opened, definition.hidden] = [null, true];
}

function open(term) {
  const { color, fontFamily } = getComputedStyle(term);
  const { backgroundColor } = getComputedStyle(term.closest(".stApp, body"));
  term.closest(".stApp, body").append(definition);
  Object.assign(definition.style, { color, fontFamily, backgroundColor });
  definition.hidden = false;
  definition.innerHTML = `<b>${term.dataset.term}</b>${entries.get(term.dataset.term)[1]}`;
  const [at, size] = [term.getBoundingClientRect(), definition.getBoundingClientRect()];
  const fitsBelow = at.bottom + size.height + 12 < innerHeight;
  definition.style.left = `${Math.max(8, Math.min(at.left, innerWidth - size.width - 8))}px`;
  definition.style.top = `${fitsBelow ? at.bottom + 6 : at.top - size.height - 6}px`;
  (opened = term).setAttribute("aria-expanded", true);
}

function toggle({ target }) {
  if (definition.contains(target)) return;
  const [term, before] = [target.closest?.(".term"), opened];
  close();
  if (term && term !== before) open(term);
}

function onKey(event) {
  if (["Enter", " "].includes(event.key) && event.target.matches?.(".term")) toggle(event);
  else if (event.key === "Escape" && opened) close();
  else return ["Shift", "Control", "Meta"].includes(event.key) || close();
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("click", toggle);
addEventListener("keydown", onKey, { capture: true });
addEventListener("wheel", close, { passive: true });
addEventListener("touchmove", close, { passive: true });
addEventListener("resize", close);
