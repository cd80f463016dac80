// A board that is drawn out of sight.

import { Board } from "../board.js";
import { element } from "../dom.js";

// Gives what `use(board)` gives. The board lasts until then.
export async function offScreen(use) {
  const board = new Board(document.body);
  const bench = element("div", { className: "bench", inert: true }, board.root);
  document.body.append(bench);
  try {
    return await use(board);
  } finally {
    board.clear();
    bench.remove();
  }
}
