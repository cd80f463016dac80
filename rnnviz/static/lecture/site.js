// A published site as the player's source. Its boards were computed by `rnnviz publish`: see publishing/site.py.

import { element } from "../dom.js";
import { markTerms } from "../terms.js";
import { addressOf, readAddress } from "./address.js";
import { start } from "./main.js";
import { load, valueAt } from "./site-files.js";
import { Stage } from "./stage.js";

const { lectures, home, appPages } = JSON.parse(document.getElementById("contents").textContent);
const HOW_TO_RUN = "<p>To get the full app, ask your teacher for its address or for a copy of rnnviz. In that folder, run <code>python run.py</code> with Python 3.11 or later.</p>";

const keyOf = (changes) => JSON.stringify(Object.entries(changes).sort());
const places = new WeakMap(); // by a step's files: where each board is

// [file, line], or undefined if the board was not published.
function placeOf({ files }, changes) {
  if (!places.has(files)) {
    places.set(files, new Map(Object.entries(files).flatMap(([file, held]) => held.map((each, line) => [keyOf(each), [file, line]]))));
  }
  return places.get(files).get(keyOf(changes));
}

const source = {
  fixedReason: `<p>This site holds results that were computed in advance. For anything new, such as your own text, a click in a drawing or another setting, you need the full app.</p>${HOW_TO_RUN}`,

  async lecture(name) {
    const file = home ? Object.hasOwn(lectures, name) && lectures[name] : lectures[""];
    return file ? (await load(file), valueAt(file, 0)) : null;
  },

  async home(root) {
    if (!home) return readAddress().home && location.replace("#"); // or the lecture could not be loaded, which the player says
    const licences = element("a", { href: document.querySelector("link[rel=license]").href, textContent: "Licences" });
    const footer = element("footer", { innerHTML: `<p>The full app also has exercises, a self-check, and every setting.</p>${HOW_TO_RUN}` });
    [document.title, root.innerHTML] = ["rnnviz", home.html];
    root.classList.add("home");
    root.append((footer.append(licences), footer));
    const step = home.featured && (await this.lecture(home.featured).catch(() => null))?.steps[0];
    if (!step) return;
    const [stage, invitation] = [new Stage(this), root.querySelector(".invitation")];
    markTerms(invitation);
    invitation.after(stage.root);
    stage.open({ ...step, controls: step.controls.slice(0, 1) }).then(() => stage.prepare());
    return () => stage.close();
  },

  async board(step, changes) {
    // Homework may remember a setting that a later edition of the site no longer has.
    const [file, line] = placeOf(step, changes) ?? [];
    if (!file) throw new Error("This site does not hold these settings. Press Reset.");
    await load(file);
    return valueAt(file, line);
  },

  atHand: (step, changes) => valueAt(...(placeOf(step, changes) ?? [])),

  prepare(step, changes, name) {
    const holding = Object.keys(step.files).filter((file) => step.files[file].some((each) => name in each));
    return Promise.allSettled((name ? holding : placeOf(step, {}).slice(0, 1)).map(load));
  },

  nearest(step, changes, name) {
    if (placeOf(step, changes)) return changes;
    let kept = name in changes ? { [name]: changes[name] } : {};
    if (!placeOf(step, kept)) return {};
    for (const [other, value] of Object.entries(changes)) if (placeOf(step, { ...kept, [other]: value })) kept = { ...kept, [other]: value };
    return kept;
  },

  lessonLink: () => null,

  // A link to a lesson opens its guide, if the site has it. A link to another file, such as a handout, stays as it is.
  linkTarget(href) {
    const [, page, query = ""] = href.match(/^(?:\.\/)?([^?#]*?)\/?(?:\?([^#]*))?(?:#.*)?$/s);
    if (!appPages.includes(page)) return href;
    const [plain, step] = query.match(/^(?:guide=(\d+))?$/) ?? [];
    return plain !== undefined && Object.hasOwn(lectures, page) ? addressOf({ lecture: page, step }) : null;
  },
};

start(source);
