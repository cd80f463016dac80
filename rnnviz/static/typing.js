// Streamlit's text box reports after a pause. Until then this fetches the board for what the box holds, key by key.

const PAUSE_MS = 500; // as in ui/controls.py
const LONGEST = 2000; // past any box's limit, and a far longer address would be an error

const boxName = (target) =>
  target.type === "text" && target.closest('[class*="st-key-control-"]')?.className.match(/st-key-control-\w+-(\w+)/)?.[1];

export class Typing {
  boxes = {}; // name: url
  lastKey = -Infinity;
  wanted = null; // {name, text}, until the page has caught up

  // `preview` takes a board and its text, or null for the one that the server sent.
  constructor(preview, signal) {
    [this.preview, this.signal] = [preview, signal];
    document.addEventListener("input", ({ target }) => this.onInput(boxName(target), target.value), { capture: true, signal });
  }

  // Whether the page's own board is for an older text than the one on show.
  isAhead(boxes) {
    const same = JSON.stringify(boxes) === JSON.stringify(this.boxes);
    this.boxes = boxes;
    if (!same || performance.now() - this.lastKey >= PAUSE_MS) this.wanted = null;
    return Boolean(this.wanted);
  }

  onInput(name, text) {
    if (!this.boxes[name]) return;
    [this.wanted, this.lastKey] = [{ name, text: text.slice(0, LONGEST) }, performance.now()];
    if (!this.busy) this.follow();
  }

  // One request at a time. Keys that come meanwhile share the next.
  async follow() {
    this.busy = true;
    for (let asked; this.wanted && this.wanted !== asked; ) {
      const { name, text } = (asked = this.wanted);
      const url = this.boxes[name];
      const answer = fetch(`${url}&${new URLSearchParams({ [name]: text })}`, { signal: this.signal });
      const board = await answer.then((response) => response.json()).catch(() => null);
      if (this.signal.aborted) return;
      if (this.wanted && url === this.boxes[name]) this.preview(board, text);
    }
    this.busy = false;
  }
}
