// Notes what a console would show as an error. In WebKit, also takes away the built-ins that came after Safari 17.0.
{
  const faults = (window.faults = []);
  const [realError, realFetch] = [console.error, fetch];
  console.error = (...parts) => (faults.push(parts.join(" ")), realError(...parts));
  addEventListener("error", ({ message, target }) => faults.push(message ?? `cannot load ${target.src ?? target.href}`), true);
  addEventListener("unhandledrejection", ({ reason }) => faults.push(String(reason)));
  window.fetch = async (...request) => {
    const response = await realFetch(...request);
    if (!response.ok) faults.push(`${response.status} from ${response.url}`);
    return response;
  };

  const iterator = Object.getPrototypeOf(Object.getPrototypeOf([].keys()));
  const newer = [
    [iterator, "drop every filter find flatMap forEach map reduce some take toArray"],
    [window, "Iterator Float16Array Temporal Highlight cookieStore navigation requestIdleCallback scheduler URLPattern"],
    [AbortSignal, "any"],
    [ArrayBuffer.prototype, "transfer transferToFixedLength"],
    [Blob.prototype, "bytes"],
    [Document.prototype, "startViewTransition"],
    [Element.prototype, "checkVisibility getHTML setHTMLUnsafe"],
    [Error, "isError"],
    [JSON, "rawJSON isRawJSON"],
    [Map, "groupBy"],
    [Map.prototype, "getOrInsert getOrInsertComputed"],
    [Math, "f16round sumPrecise"],
    [Object, "groupBy"],
    [Promise, "try withResolvers"],
    [RegExp, "escape"],
    [Response.prototype, "bytes"],
    [Uint8Array, "fromBase64 fromHex"],
    [Uint8Array.prototype, "toBase64 toHex"],
    [URL, "parse"],
  ];
  if (navigator.vendor.startsWith("Apple")) for (const [owner, names] of newer) for (const name of names.split(" ")) delete owner[name];
}
