// What a viewer has done at each step: {prediction, revealed, changes, revealedAt, answer}. `revealedAt` are the changes
// at which the result was first shown. Homework is also kept in the browser.

import { plainText } from "../dom.js";
import { load, update } from "./storage.js";

const empty = () => ({ name: "", steps: {} });
const inThisTab = new Map(); // by storage key: {record, problem}, where `problem` says why the record is not being stored
const titleOf = (key) => JSON.parse(key)[0];

export class Work {
  constructor(lecture, stored) {
    this.stored = stored;
    this.storageKey = `${stored ? "homework" : "class"}: ${plainText(lecture.title)}`;
    if (!inThisTab.has(this.storageKey)) inThisTab.set(this.storageKey, { record: empty(), problem: "" });
    this.state = inThisTab.get(this.storageKey);
    this.reload();
    this.keys = this.keysOf(lecture.steps);
  }

  get record() {
    return this.state.record;
  }

  get problem() {
    return this.state.problem;
  }

  // A step is known by its title and its link, so that answers outlast an edit that adds or moves steps.
  keysOf(steps) {
    const names = steps.map(({ title, lesson, query }) => [plainText(title), `${lesson}?${new URLSearchParams(query)}`]);
    return names.map((name, at) => JSON.stringify([...name, names.slice(0, at).filter((each) => `${each}` === `${name}`).length]));
  }

  // The keys that a step had before its link was edited, if no other step has its title.
  formerKeys(key) {
    const namesake = (other) => other !== key && titleOf(other) === titleOf(key);
    return this.keys.some(namesake) ? [] : Object.keys(this.record.steps).filter(namesake);
  }

  exchange(read) {
    if (!this.stored || this.problem) return;
    try {
      this.state.record = read();
    } catch (error) {
      this.state.problem = `Your answers last only until you close or reload this tab, so press “Hand in” before then. ${error.message}`;
    }
  }

  // Takes up what another tab has stored.
  reload() {
    this.exchange(() => load(this.storageKey, empty()));
  }

  change(change) {
    change(this.record);
    this.exchange(() => update(this.storageKey, empty(), change));
  }

  // With a new link, a step keeps its written answer and asks for a new prediction.
  at(index) {
    const [{ steps }, key] = [this.record, this.keys[index]];
    return steps[key] ?? { answer: steps[this.formerKeys(key).at(-1)]?.answer };
  }

  note(index, entries) {
    const [key, { answer }] = [this.keys[index], this.at(index)];
    this.change(({ steps }) => (steps[key] = { answer, ...steps[key], ...entries }));
  }

  // [title, answer] for each written answer whose step has since been renamed or removed.
  get strays() {
    const known = this.keys.flatMap((key) => [key, ...this.formerKeys(key)]);
    const strays = Object.entries(this.record.steps).filter(([key, { answer }]) => answer && !known.includes(key));
    return strays.map(([key, { answer }]) => [titleOf(key), answer]);
  }

  clear() {
    this.change((record) => Object.assign(record, empty()));
  }
}
