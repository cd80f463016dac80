// The player's state is in the address, after the #, which a static host and a page on disk both leave alone.

const SWITCHES = ["present", "predict", "homework", "edit", "home"];
const NAMES = ["lecture", "step", ...SWITCHES];

export function readAddress() {
  const given = new Map([...new URLSearchParams(location.search), ...new URLSearchParams(location.hash.slice(1))]);
  const switches = SWITCHES.map((name) => [name, /^(1|true|on|yes)$/i.test(given.get(name))]);
  return { lecture: given.get("lecture") ?? "", step: parseInt(given.get("step")) || 1, ...Object.fromEntries(switches) };
}

export function addressOf(state) {
  const url = new URL(location.href);
  for (const name of NAMES) if (url.searchParams.has(name)) url.searchParams.delete(name);
  const given = NAMES.filter((name) => state[name]).map((name) => [name, state[name] === true ? 1 : state[name]]);
  url.hash = new URLSearchParams(given);
  return url.href;
}
