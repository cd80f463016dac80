// Sends presses of the scene's buttons (`press_button` in ui/controls.py) one at a time, since Streamlit merges those
// that arrive together. After a reconnection it asks for a run of the page, which Streamlit does not.

const PATIENCE_MS = 10000;
const page = document.querySelector(".stApp");
const waiting = [];
let [answered, timer, sending, wentBack] = [null, null, false, false];

export const isConnected = () => page.dataset.testConnectionState === "CONNECTED";

export function press(name) {
  if (!isConnected()) return;
  waiting.push(name);
  if (!timer) sendNext();
}

// `latest` changes with each press that the server has dealt with.
export function takeAnswer(latest) {
  wentBack = false;
  if (latest === answered) return;
  answered = latest;
  sendNext();
}

function sendNext() {
  timer = clearTimeout(timer);
  if (!waiting.length) return;
  const button = document.querySelector(`.st-key-press-${waiting.shift()} button:enabled`);
  if (!button) return sendNext();
  timer = setTimeout(sendNext, PATIENCE_MS);
  sending = true;
  button.click();
  sending = false;
}

function onClick(event) {
  const name = event.target.closest("button")?.closest('[class*="st-key-press-"]')?.className.match(/st-key-press-(\S+)/)[1];
  if (!name || sending) return;
  event.stopPropagation();
  setTimeout(() => press(name)); // a button ignores click() during a click
}

function onConnectionChange() {
  [waiting.length, timer] = [0, clearTimeout(timer)];
  if (!isConnected()) return;
  if (wentBack) dispatchEvent(new PopStateEvent("popstate")); // the server may not have heard of it
  else press("resync");
}

addEventListener("click", onClick, { capture: true });
addEventListener("popstate", () => (wentBack = true));
new MutationObserver(onConnectionChange).observe(page, { attributeFilter: ["data-test-connection-state"] });
