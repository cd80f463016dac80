// "Add to lecture" on a lesson's page: puts the step that ui/share.py describes into the draft, and says so.

import { button, element, plainText } from "../dom.js";
import { addToDraft } from "./draft.js";

const SHOWN_MS = 10000;
const notice = element("div", { className: "added", role: "status" });
let [latest, timer] = [null, null];

const dismiss = () => notice.replaceChildren();

function outcome({ title, link, uploads }) {
  try {
    const count = addToDraft({ title: plainText(title), link });
    const caveat = uploads ? " Its link keeps the settings, but does not carry your files." : "";
    return [`Added as step ${count}.${caveat} `, element("a", { href: "lecture#edit=1", textContent: "Edit the lecture" })];
  } catch ({ message }) {
    return [`Not added. ${message}`];
  }
}

// Every message repeats the last step that was asked for, so `id` tells a new one.
export function addOnce(step) {
  if (!notice.isConnected) document.querySelector(".stApp").append(notice);
  if (!step || step.id === latest) return;
  latest = step.id;
  notice.replaceChildren(element("span", {}, ...outcome(step)), button("✕", dismiss, "Close"));
  clearTimeout(timer);
  timer = setTimeout(() => notice.matches(":hover, :focus-within") || dismiss(), SHOWN_MS);
}
