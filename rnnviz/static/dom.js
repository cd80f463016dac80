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

// As setHtml, but it keeps the nodes that stay the same, so that the browser lays out only what has changed.
export function patchHtml(target, html) {
  if (target.shownHtml !== html) patchChildren(target, element("template", { innerHTML: (target.shownHtml = html) }).content);
}

function patchChildren(target, wanted) {
  const [olds, news] = [[...target.childNodes], [...wanted.childNodes]];
  if (olds.length !== news.length) return target.replaceChildren(...news);
  olds.forEach((old, at) => {
    if (old.isEqualNode(news[at])) return;
    if (old instanceof Text && news[at] instanceof Text) old.data = news[at].data;
    else if (old.hasChildNodes() && old.cloneNode().isEqualNode(news[at].cloneNode())) patchChildren(old, news[at]);
    else old.replaceWith(news[at]);
  });
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// A title as a file's name: its letters and digits, with hyphens between the words.
export const fileName = (title) => (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-").slice(0, 100);
