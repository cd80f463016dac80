// Tells a clicker's keys from those that are meant for a control, or for scrolling.

const ALWAYS = { PageDown: 1, ArrowRight: 1, PageUp: -1, ArrowLeft: -1 };
const PRESENTING = { ...ALWAYS, ArrowDown: 1, ArrowUp: -1 };
const TAKES_ARROWS = "input:not([type=checkbox]), textarea, select, .strip";
let pointing = false; // the focus was last moved by the pointer, not by Tab

addEventListener("pointerdown", () => (pointing = true), { capture: true });
addEventListener("keydown", ({ key }) => key === "Tab" && (pointing = false), { capture: true });

export const isDialogOpen = () => Boolean(document.querySelector("dialog[open], [role=dialog]"));

// 1 for Next, −1 for Back, and 0 for any other key.
export function clickerDirection({ key, target, altKey, ctrlKey, metaKey }, presenting) {
  // A slider keeps the focus after a drag, and must not then take a presenter's arrow keys for its own.
  const dragged = presenting && pointing && target.type === "range";
  const taken = key.startsWith("Arrow") && !dragged && target.closest(presenting ? TAKES_ARROWS : `${TAKES_ARROWS}, [role=radio]`);
  return taken || altKey || ctrlKey || metaKey || isDialogOpen() ? 0 : ((presenting ? PRESENTING : ALWAYS)[key] ?? 0);
}
