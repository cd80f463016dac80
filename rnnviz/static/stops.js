// The boards at a slider's stops, fetched ahead (ui/previews.py). A choice has stops too. Values are spelled as in a link.

const REST_MS = 1000; // in which a busy server is not asked again
const STILLNESS_MS = 300; // of the thumb, before further seeds are asked for. On a laptop they would cost the drag frames

const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const inflated = (bytes) => new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();

// An answer is a line of JSON, and then the compressed pieces of the boards that it lists (serving/stop_answers.py).
async function read(response) {
  const bytes = new Uint8Array(await response.arrayBuffer());
  let end = bytes.indexOf(10) + 1;
  const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  const pieces = await Promise.all(head.sizes.map((size) => inflated(bytes.subarray(end, (end += size)))));
  const boards = head.boards.map(([value, complete, places]) => [value, { complete, pieces: places.map((place) => pieces[place]) }]);
  return { ...head, boards, size: bytes.length };
}

export class Stops {
  values = [];
  boards = new Map();
  received = 0; // bytes
  state = "more"; // "done" when all is in; "enough" at the limit of bytes; "none" if the slider is too dear to follow
  ending = new AbortController();

  // `query` holds the scene's parameters. `onBoards` is called whenever more boards are at hand.
  constructor(lesson, query, slider, onBoards = () => {}) {
    this.url = `_rnnviz/stops/${lesson}/${slider}?${new URLSearchParams(query)}`;
    this.onBoards = onBoards;
  }

  // {board, complete}, or undefined. One that is not complete has the first seed only, and says so, or lacks its playback.
  at(value) {
    const stop = this.boards.get(value);
    return stop && (stop.parsed ??= { board: JSON.parse(stop.pieces.join("")), complete: stop.complete });
  }

  // Fetches what is missing, nearest to `value` first. Call it again as the thumb moves. It never rejects.
  fetch(value) {
    if (value !== this.thumb) [this.thumb, this.movedAt] = [value, performance.now()];
    return (this.fetching ??= this.fetchAll()
      .catch(() => {}) // closed, or the server is away: the next call goes on from here
      .finally(() => (this.fetching = null)));
  }

  async fetchAll() {
    while (this.state === "more") {
      const covered = this.values.length && this.values.every((value) => this.boards.has(value));
      while (covered && performance.now() - this.movedAt < STILLNESS_MS) await pause(STILLNESS_MS / 3);
      const have = this.values.map((value) => (this.boards.has(value) ? 1 + this.boards.get(value).complete : 0)).join("");
      const progress = new URLSearchParams({ _thumb: this.thumb, _have: have, _received: this.received });
      const { state, values, boards, size } = await read(await fetch(`${this.url}&${progress}`, { signal: this.ending.signal }));
      if (state === "busy") return pause(REST_MS); // the next call asks again
      [this.state, this.values, this.received] = [state, values, this.received + size];
      for (const [value, stop] of boards) this.boards.set(value, stop);
      if (boards.length) this.onBoards();
    }
  }

  close() {
    this.ending.abort();
  }
}
