// Supplies what Streamlit's page takes for granted and a visitor's browser may lack. It runs first, and is no module.

// Streamlit calls this as it loads, so the page would be blank in Safari before 18.4.
Object.getPrototypeOf(Object.getPrototypeOf([].keys())).toArray ??= function () {
  return [...this];
};

// A browser gives no clipboard to a page on plain HTTP, which is how a class reaches a lecturer's laptop.
navigator.clipboard ??= {
  async writeText(text) {
    const source = document.body.appendChild(document.createElement("span"));
    Object.assign(source, { textContent: text, style: "position:fixed;white-space:pre;-webkit-user-select:text" });
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text); // the text alone, without the page's styles
      event.preventDefault();
    };
    getSelection().selectAllChildren(source); // Safari copies only if something is selected
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    source.remove();
    if (!copied) throw new Error("The browser refused to copy.");
  },
};

// Streamlit's regular expressions have the flag v, which cannot be supplied.
if (!("unicodeSets" in RegExp.prototype)) {
  addEventListener("DOMContentLoaded", () => {
    document.body.innerHTML = `<main style="font-family:sans-serif;max-width:30em;margin:15vh auto;padding:1em">
      <h1>This browser is too old for rnnviz</h1>
      <p>Please update it, or open this page on another device. rnnviz needs at least Safari 17 (iOS 17), Chrome 112 or Firefox 121.</p>
    </main>`;
  });
}
