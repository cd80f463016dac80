// Reads a published site's files: see publishing/packing.py.

import { element } from "../dom.js";

const MOST_KEPT = 40; // files, of which the least recently used goes first
const MISSING = "A file of this site could not be loaded. Check the connection, or reload the page if the site was updated.";
const files = new Map(); // address: {loaded, lines}

async function fetchLines(src) {
  const script = element("script", { src });
  await new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror }))).finally(() => script.remove());
  const zipped = await fetch(`data:;base64,${script.packed}`);
  return (await new Response(zipped.body.pipeThrough(new DecompressionStream("gzip"))).text()).split("\n");
}

// Resolves when `valueAt` has the file.
export function load(address) {
  const file = files.get(address) ?? {};
  file.loaded ??= fetchLines(address).then(
    (lines) => (file.lines = lines),
    () => (files.delete(address), Promise.reject(new Error(MISSING))),
  );
  files.delete(address);
  files.set(address, file);
  if (files.size > MOST_KEPT) files.delete(files.keys().next().value);
  return file.loaded;
}

function restored(value, base) {
  if (value?.["="] === 1) return base;
  if (value && typeof value === "object" && base && typeof base === "object" && typeof value[0] !== "number") {
    for (const key of Object.keys(value)) value[key] = restored(value[key], base[key]);
  }
  return value;
}

// The JSON on a line of a file, or undefined if the file is not loaded. Asked twice in a row, it gives the same object.
export function valueAt(address, line) {
  const file = files.get(address);
  if (!file?.lines) return undefined;
  if (file.line !== line) [file.line, file.value] = [line, restored(JSON.parse(file.lines[line]), line && JSON.parse(file.lines[0]))];
  return file.value;
}
