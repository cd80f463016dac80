// The little that the other modules need in order to build elements.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(text, onclick, ariaLabel = null) {
  return element("button", { type: "button", textContent: text, onclick, ariaLabel });
}

export function plainText(html) {
  return element("template", { innerHTML: html }).content.textContent;
}

// Leaves an element alone if it already shows this, so that focus and selection survive.
export function setHtml(target, html) {
  if (target.shownHtml !== html) target.innerHTML = target.shownHtml = html;
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// A title as a file's name: its letters and digits, with hyphens between the words.
export const fileName = (title) => (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, 100);
