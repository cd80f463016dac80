// The server's start page for lectures: open a file, build a lecture, or play one that comes with rnnviz.

import { element } from "../dom.js";
import { addressOf } from "./address.js";

const link = (textContent, href) => element("a", { className: "button", textContent, href });
const section = (heading, words, ...actions) => [element("h2", { textContent: heading }), element("p", { textContent: words }), element("div", { className: "actions" }, ...actions)];

// `listing` is a promise of the server's lectures and guides, and `open` plays a file.
export async function showChooser(root, listing, open) {
  const problems = element("div", { className: "problems", role: "status" });
  const complain = (error) => problems.replaceChildren(element("p", { textContent: error.message }));
  const chooser = element("input", { type: "file", ariaLabel: "A lecture file" });
  chooser.onchange = () => open(chooser.files[0]).catch(complain).finally(() => (chooser.value = ""));
  const { lectures, guides } = await listing.catch((error) => (complain(error), { lectures: [], guides: [] }));
  const links = (entries) => entries.map(([lecture, title]) => link(title, addressOf({ lecture })));
  document.title = "Lectures · rnnviz";
  root.append(
    element("div", { className: "actions" }, element("h1", { textContent: "Teach a lecture" }), link("Lessons", ".")),
    element("p", { textContent: "A lecture is a row of steps from any of the lessons, with your own words. A clicker walks through it." }),
    ...section("Play a lecture", "The ready-made ones have questions for the class, and notes for the presenter.", ...links(lectures)),
    ...section("Build your own", "Press “Add to lecture” on any lesson. Then put the steps in order here, and download the file.", link("Open my draft", addressOf({ edit: true }))),
    ...section("Open a lecture file", "It opens in this tab only. The server stores nothing, and nobody else sees it.", chooser),
    problems,
    ...section("Play one lesson's guide", "Like any lecture, a guide can be set as homework.", ...links(guides)),
  );
}
