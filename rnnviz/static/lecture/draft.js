// The lecture that "Add to lecture" builds. It stays in this browser.

import { load, update } from "./storage.js";

const empty = () => ({ title: "My lecture", steps: [] });

export const readDraft = () => load("draft", empty());
export const changeDraft = (change) => update("draft", empty(), change);

// `title` is plain text, and `link` is a lesson's link from the slash, or empty for a slide. Returns the number of steps.
export function addToDraft({ title, link = "" }) {
  const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
  return changeDraft(({ steps }) => steps.push({ id, title, link, text: "" })).steps.length;
}

// A title is shown as typed, but for its $equations$.
const heading = (title) => title.trim().replace(/\$[^$]+\$|[\\`*_[\]<&#]/g, (found) => (found.length > 1 ? found : `\\${found}`));

export function asMarkdown({ title, steps }) {
  const sections = steps.map((step, at) => [`## ${heading(step.title) || `Step ${at + 1}`}\n${step.link}`.trim(), step.text.trim()]);
  return `${[`# ${heading(title)}`, ...sections.flat().filter(Boolean)].join("\n\n")}\n`;
}
