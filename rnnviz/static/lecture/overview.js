// The list of a lecture's steps, to jump by.

import { button, element } from "../dom.js";
import { openDialog } from "./dialog.js";

export function showOverview(lecture, at, goTo) {
  const items = lecture.steps.map((step, index) => {
    const entry = button("", () => (dialog.close(), goTo(index)));
    const remarks = [step.label, step.problems.length && "has a mistake"].filter(Boolean).join(" · ");
    entry.append(element("b", { textContent: index + 1 }), element("span", { innerHTML: step.title }), element("small", { textContent: remarks }));
    entry.setAttribute("aria-current", index === at);
    return element("li", { className: step.lesson ? "" : "words" }, entry);
  });
  const dialog = openDialog("Overview", element("ol", { className: "overview" }, ...items));
  dialog.querySelector('[aria-current="true"]').focus();
}
