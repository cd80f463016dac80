// What a viewer has done at each step: {prediction, revealed, changes, answer}. Homework is also kept in the browser.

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
  // If only its link was edited, and no other step has its title, it keeps its answer too.
  keysOf(steps) {
    const names = steps.map(({ title, lesson, query }) => [plainText(title), `${lesson}?${new URLSearchParams(query)}`]);
    const keys = names.map((name, at) => JSON.stringify([...name, names.slice(0, at).filter((each) => `${each}` === `${name}`).length]));
    const earlier = (title) => names.filter(([each]) => each === title).length === 1 && Object.keys(this.record.steps).find((key) => titleOf(key) === title);
    return keys.map((key) => (key in this.record.steps ? key : earlier(titleOf(key)) || key));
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

  at(index) {
    return this.record.steps[this.keys[index]] ?? {};
  }

  note(index, entries) {
    this.change(({ steps }) => (steps[this.keys[index]] = { ...steps[this.keys[index]], ...entries }));
  }

  // [title, answer] for each written answer whose step has since been renamed or removed.
  get strays() {
    const strays = Object.entries(this.record.steps).filter(([key, { answer }]) => answer && !this.keys.includes(key));
    return strays.map(([key, { answer }]) => [titleOf(key), answer]);
  }

  clear() {
    this.change((record) => Object.assign(record, empty()));
  }
}
