// What the browser keeps for a visitor: JSON with a format version, in localStorage.

const VERSION = 1;

export function load(key, empty) {
  const kept = JSON.parse(localStorage.getItem(`rnnviz-${key}`));
  if (kept?.version > VERSION) throw new Error("A newer rnnviz stored this work. Open it with that version.");
  return kept ?? empty;
}

// Reads it again first, so that another tab's changes are kept. Returns what is stored now.
export function update(key, empty, change) {
  try {
    const value = load(key, empty);
    change(value);
    localStorage.setItem(`rnnviz-${key}`, JSON.stringify({ ...value, version: VERSION }));
    return value;
  } catch (error) {
    if (!(error instanceof DOMException)) throw error;
    throw new Error("This browser does not let the page store anything. Allow site data for it, or free some space.");
  }
}
