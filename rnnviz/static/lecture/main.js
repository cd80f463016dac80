// Starts the player, and shows what the address names: a step of a lecture, or the source's own start page.

import { element } from "../dom.js";
import { addressOf, readAddress } from "./address.js";
import { Lecture } from "./lecture.js";

// docs/architecture.md describes a source. Returns a function that reads the lecture again, for when it was edited.
export function start(source) {
  let [state, lecture, leaveHome, loading] = [readAddress(), null, null, null];
  const player = new Lecture(source, go);

  function go(changes, walked) {
    if (loading) return;
    const elsewhere = "lecture" in changes;
    state = { ...state, ...changes };
    if (elsewhere) history.pushState(null, "", addressOf({ ...state, step: 1 }));
    return elsewhere ? load(walked) : play(walked);
  }

  function play(walked) {
    state = { ...state, step: Math.max(1, Math.min(state.step, lecture.steps.length)) };
    if (!player.root.isConnected) document.body.replaceChildren(player.root);
    player.show(lecture, state, walked);
    history.replaceState(null, "", addressOf(state));
  }

  async function load(walked) {
    const mine = (loading = {});
    const [found, failure] = await Promise.all([state.edit || state.home ? null : source.lecture(state.lecture), window.plotlyLoaded]).then(
      ([manifest]) => [manifest],
      (error) => [null, error.message ?? "The page could not be loaded. Check the connection, and reload it."],
    );
    if (mine !== loading) return;
    if (typeof leaveHome === "function") leaveHome();
    [lecture, leaveHome, loading] = [found, null, null];
    if (lecture?.steps.length) return play(walked);
    player.close();
    const root = element("main", { className: "start" });
    document.body.replaceChildren(root);
    const problems = failure ? [failure] : lecture ? lecture.problems : [];
    leaveHome = await source.home(root);
    root.prepend(element("div", { className: "problems", role: "status" }, ...problems.map((textContent) => element("p", { textContent }))));
    scrollTo(0, 0);
  }

  // A link to another lecture keeps the modes, or a student would drop out of their homework.
  addEventListener("click", ({ target }) => {
    const link = target.closest('a[href^="#lecture="]');
    if (link) link.hash = new URL(addressOf({ ...state, home: false, edit: false, step: 0, ...Object.fromEntries(new URLSearchParams(link.hash.slice(1))) })).hash;
  });
  addEventListener("hashchange", () => ((state = readAddress()), load()));
  load();
  return (edited) => {
    // The presenter stays at their step, also if steps were added or moved before it.
    const at = edited.steps.findIndex(({ title }) => title === player.step?.title);
    if (at >= 0 && edited.steps[state.step - 1]?.title !== player.step.title) state = { ...state, step: at + 1 };
    return load();
  };
}
