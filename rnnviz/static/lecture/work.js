// What a viewer has done at each step: {prediction, revealed, changes, answer}. Homework is also kept in the browser.

import { plainText } from "../dom.js";
import { load, update } from "./storage.js";

const empty = () => ({ name: "", steps: {} });

export class Work {
  record = empty();
  problem = ""; // why it is not being kept

  // A step is known by its title, so that answers outlast an edit that adds or moves steps.
  constructor(lecture, kept) {
    const titles = lecture.steps.map(({ title }) => plainText(title));
    this.keys = titles.map((title, at) => `${titles.slice(0, at + 1).filter((each) => each === title).length}: ${title}`);
    this.storageKey = kept && `homework: ${plainText(lecture.title)}`;
    if (kept) this.keep(() => load(this.storageKey, empty()));
  }

  keep(read) {
    try {
      this.record = read();
    } catch (error) {
      this.problem = `Your answers last only until you close this tab, so press “Hand in” before then. ${error.message}`;
    }
  }

  change(change) {
    change(this.record);
    if (this.storageKey && !this.problem) this.keep(() => update(this.storageKey, empty(), change));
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
    return strays.map(([key, { answer }]) => [key.replace(/^\d+: /, ""), answer]);
  }

  clear() {
    this.change((record) => Object.assign(record, empty()));
  }
}
