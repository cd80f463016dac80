// A modal dialog, which is removed when it closes.

import { button, element } from "../dom.js";

export function openDialog(title, ...content) {
  const dialog = element("dialog", { ariaLabel: title, onclose: () => dialog.remove(), onclick: ({ target }) => target === dialog && dialog.close() });
  const head = element("div", { className: "actions" }, element("h2", { textContent: title }), button("Close", () => dialog.close()));
  dialog.append(element("div", {}, head, ...content));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
