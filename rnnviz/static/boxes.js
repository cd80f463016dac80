// Keeps what is put into Streamlit's text boxes: the lines of a pasted text, and a draft when Escape closes its popover.

// As `on_one_line` in ui/controls.py.
const escaped = (text) => text.replace(/(\\*)(n|\n)/g, (_, slashes, end) => slashes + slashes + (end === "n" ? end : "\\n"));
const JOINS = { escape: escaped, rows: (text) => text.trim().replace(/[;\s]*\n\s*/g, "; ").replaceAll("\t", " ") };

// `joins` names, by the start of a box's key, how that box writes several lines on one.
export function keepLines(event, joins = {}) {
  const { target, clipboardData } = event;
  const text = clipboardData.getData("text/plain").replace(/\r\n?/g, "\n");
  const key = Object.keys(joins).find((key) => target.closest?.(`[class*="st-key-${key}-"]`));
  if (target.type !== "text" || !key || !text.includes("\n")) return;
  event.preventDefault();
  document.execCommand("insertText", false, JOINS[joins[key]](text)); // unlike setting the value, this can be undone
}

// A text area reports when it loses the focus, but not when it is removed.
export function keepDraft({ key, target }) {
  if (key !== "Escape" || target.type !== "textarea") return;
  target.blur();
  target.focus();
}
