// Lists what a reader could not read on the first screen: text that is too small, overlaps, is crossed or is cut off.
(smallest) => {
  const faults = [];
  const box = (each) => each.getBoundingClientRect();
  // A stand-in for a hidden result is not displayed, which checkVisibility misses within an SVG.
  const isStandingBy = (each) => each.closest("[data-stand-in]") && getComputedStyle(each.closest("[data-stand-in]")).display === "none";
  const isDrawn = (each) => each.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && !isStandingBy(each);
  const quoted = (label) => JSON.stringify(label.words.slice(0, 40));
  // A glyph's box is taller than its ink.
  const ink = ({ left, right, top, bottom }, size) => {
    const [across, down] = bottom - top > right - left + 2 * size ? [0.22 * size, 1] : [1, 0.22 * size];
    return { left: left + across, right: right - across, top: top + down, bottom: bottom - down };
  };
  const meet = (a, b) => Math.min(a.right, b.right) > Math.max(a.left, b.left) && Math.min(a.bottom, b.bottom) > Math.max(a.top, b.top);

  const labels = [];
  for (const text of document.querySelectorAll(".board svg text")) {
    if (!text.textContent.trim() || !isDrawn(text) || text.closest(".hoverlayer")) continue;
    const { a, b } = text.getScreenCTM();
    const size = parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    const slanted = Math.abs(a) > 0.05 && Math.abs(b) > 0.05;
    labels.push({ node: text, words: text.textContent, size, slanted, rects: [ink(box(text), size)] });
  }
  for (const root of document.querySelectorAll(".board, .stage .status, .st-key-guide, .st-key-heading, .st-key-presenting, .st-key-controls label")) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const [text, node] = [walker.currentNode, walker.currentNode.parentElement];
      if (!text.data.trim() || node.closest("svg, style, select, math") || !isDrawn(node)) continue;
      const range = new Range();
      range.selectNodeContents(text);
      const size = parseFloat(getComputedStyle(node.closest("sub, sup")?.parentElement ?? node).fontSize);
      const rects = [...range.getClientRects()].map((rect) => ink(rect, size));
      if (box(node).width > 1) labels.push({ node, words: text.data, size: root.matches(".board") ? size : Infinity, rects });
    }
  }

  for (const label of labels) {
    if (label.size < smallest - 0.3) faults.push(`${label.size.toFixed(1)} px: ${quoted(label)}`);
    // What a reader can scroll to is not cut off, but only what is in view can overlap.
    let scrolls = false;
    for (let outer = label.node; outer && !scrolls && !outer.matches('[data-testid="stMain"]'); outer = outer.parentElement) {
      const { overflowX, display } = getComputedStyle(outer);
      if (overflowX === "visible" || (display === "inline" && !outer.matches("svg"))) continue;
      const edge = box(outer);
      const outside = (rect) => rect.left < edge.left - 1 || rect.right > edge.right + 1 || rect.top < edge.top - 1 || rect.bottom > edge.bottom + 1;
      if (["auto", "scroll"].includes(overflowX)) {
        scrolls = label.rects.some(outside);
        label.rects = label.rects.filter((rect) => !outside(rect));
      } else if (label.rects.some(outside)) faults.push(`cut off: ${quoted(label)}`);
    }
    if (label.rects.some((rect) => rect.left < 0 || rect.right > innerWidth)) faults.push(`off the screen: ${quoted(label)}`);
  }

  labels.forEach((one, at) => {
    for (const other of labels.slice(at + 1)) {
      if (one.slanted || other.slanted || one.node.contains(other.node) || other.node.contains(one.node)) continue;
      if (one.rects.some((a) => other.rects.some((b) => meet(a, b)))) faults.push(`overlap: ${quoted(one)} and ${quoted(other)}`);
    }
  });

  for (const plot of document.querySelectorAll(".board .plot")) {
    const bare = (label) => !(Number(label.node.closest(".annotation")?.querySelector(".bg")?.style.fillOpacity ?? 1) > 0.7);
    const notes = labels.filter((label) => plot.contains(label.node) && bare(label));
    for (const curve of notes.length ? plot.querySelectorAll(".scatterlayer .js-line") : []) {
      if (!parseFloat(curve.style.strokeWidth) || Number(curve.closest(".trace").style.opacity) < 0.3) continue;
      const [matrix, length] = [curve.getScreenCTM(), curve.getTotalLength()];
      const count = Math.min(200, Math.ceil(length / 5));
      const points = Array.from({ length: count }, (_, at) => curve.getPointAtLength((at * length) / count).matrixTransform(matrix));
      for (const note of notes) {
        const crosses = ({ x, y }) => note.rects.some((rect) => x > rect.left && x < rect.right && y > rect.top && y < rect.bottom);
        if (points.some(crosses)) faults.push(`crossed by a curve: ${quoted(note)}`);
      }
    }
  }

  if (innerWidth > 800) {
    const words = [...document.querySelectorAll(".board .sentence, .board .note")];
    const bottom = Math.max(...words.map((each) => box(each).bottom));
    if (bottom > innerHeight + 1) faults.push(`the conclusion ends ${Math.round(bottom - innerHeight)} px below the screen`);
    for (const body of document.querySelectorAll(".board .drawing")) {
      if (body.scrollHeight > body.clientHeight + 8 || body.scrollWidth > body.clientWidth + 8) faults.push("a drawing scrolls");
    }
  }
  return [...new Set(faults)];
}
