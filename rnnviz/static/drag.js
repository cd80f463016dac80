// Streamlit's sliders report on release only. This watches the thumb, and shows a board computed beforehand.

const sliderName = (target) =>
  target.closest?.('[data-testid="stSlider"]')?.closest('[class*="st-key-control-"]')?.className.match(/st-key-control-(\w+)/)[1];

// null at a stop that is a word, such as "off".
function thumbValue(name) {
  const thumb = document.querySelector(`.st-key-control-${name} input[type="range"]`);
  const value = Number(thumb?.getAttribute("aria-valuetext"));
  return Number.isNaN(value) ? null : value;
}

const AS_SENT = [null, null]; // no stop has a board for such a word

export class Drag {
  sliders = {}; // name: {url, value}
  fetched = {}; // name: {url, frames, request}
  held = null;

  // `preview` takes a board, or null for the one that the server sent.
  constructor(preview, signal) {
    this.preview = preview;
    const listen = (type, handler) => document.addEventListener(type, handler, { capture: true, signal });
    listen("pointerover", ({ target }) => this.fetch(sliderName(target)));
    listen("pointerdown", ({ target }) => this.hold(sliderName(target)));
    listen("pointerup", () => this.release());
    listen("pointercancel", () => this.release());
  }

  // A new view fetches all its stops once its first chart is up. Later, a slider's are renewed as the pointer nears it.
  update(sliders, view) {
    [this.sliders, this.overtaken] = [sliders, Boolean(this.held)];
    if (view === this.view) return;
    this.view = view;
    setTimeout(() => Object.keys(this.sliders).forEach((name) => this.fetch(name)), 300);
  }

  async fetch(name) {
    const url = this.sliders[name]?.url;
    if (!url || url === this.fetched[name]?.url) return;
    this.fetched[name]?.request.abort();
    const entry = (this.fetched[name] = { url, request: new AbortController() });
    try {
      entry.frames = await (await fetch(url, { signal: entry.request.signal })).json();
    } catch {
      // Overtaken, or the server is away. The slider still works on release.
    }
    if (!entry.frames) entry.url = null;
  }

  hold(name) {
    if (!this.sliders[name]) return;
    this.fetch(name);
    [this.held, this.shown] = [name, null];
    const follow = () => {
      if (this.held !== name) return;
      this.follow(name);
      this.frame = requestAnimationFrame(follow);
    };
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(follow);
  }

  follow(name) {
    const value = thumbValue(name);
    const { frames, url } = this.fetched[name];
    if (!frames?.length || url !== this.sliders[name]?.url || (!this.shown && value === this.sliders[name].value)) return;
    const nearest = value === null ? AS_SENT : frames.reduce((best, frame) => (Math.abs(frame[0] - value) < Math.abs(best[0] - value) ? frame : best));
    if (nearest !== this.shown) this.preview((this.shown = nearest)[1]);
  }

  release() {
    const name = this.held;
    this.held = null;
    // Back where it began, the slider reports nothing, so no board will come to replace the preview, or one that was held back.
    if (name && (this.shown || this.overtaken) && thumbValue(name) === this.sliders[name]?.value) this.preview(null);
  }
}
