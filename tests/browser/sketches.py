"""A chart's last sketch, set against what plotly then drew from the same figure."""

import pytest

from tests.browser.tab import NO_SKETCH

LINES = """(sketch) => {
  const plot = sketch.parentElement.querySelector(".plot");
  const { width, height } = plot.querySelector(".nsewdrag").getBBox();
  const read = (root, curves, texts) => ({
    ends: [...root.querySelectorAll(curves)].filter((path) => parseFloat(getComputedStyle(path).strokeWidth))
      .flatMap((path) => path.getAttribute("d").split("M").slice(1).map((stroke) => stroke.split("L")))
      .filter((points) => points.length > 1)
      .flatMap((points) => [points[0], points.at(-1)].map((point) => point.split(",").map(Number)))
      .filter(([x, y]) => Math.min(x, y, width - x, height - y) > -2) // plotly cuts a line short out of sight
      .flat(),
    bars: [...root.querySelectorAll(".bar, .bars .point path")].map((path) => path.getBBox())
      .filter((box) => box.height > 2).flatMap(({ x, y, width, height }) => [x, y, x + width, y + height]),
    texts: [...root.querySelectorAll(texts)].map((text) => text.textContent.replaceAll("\\u200b", "")).filter(Boolean),
  });
  sketch.hidden = false;
  const both = [read(sketch, ".curve", "div > span"), read(plot, ".js-line", "text")];
  sketch.hidden = true;
  return both;
}"""
HEATMAPS = """async (sketch) => {
  const images = [...sketch.parentElement.querySelectorAll(".hm image")];
  const cells = (picture, { width, height }) => {
    const pen = new OffscreenCanvas(width, height).getContext("2d");
    Object.assign(pen, { fillStyle: "white", imageSmoothingEnabled: false }).fillRect(0, 0, width, height);
    pen.drawImage(picture, 0, 0, width, height);
    return [...pen.getImageData(0, 0, width, height).data];
  };
  await Promise.all(images.map((image) => image.decode()));
  const maps = [...sketch.querySelectorAll("canvas")];
  return [maps.flatMap((map) => cells(map, map)), images.flatMap((image, index) => cells(image, maps[index]))];
}"""
MARKERS = """(sketch) => {
  const centre = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
  sketch.hidden = false;
  const both = [sketch.querySelector("path"), sketch.parentElement.querySelector(".point")];
  const centres = both.map((marker) => centre(marker.getBoundingClientRect()));
  sketch.hidden = true;
  return centres;
}"""


def assert_lines_were_sketched_alike(page, panel="gradient"):
    page.wait_for_function(NO_SKETCH)
    sketched, plotted = page.locator(f"[data-panel={panel}] .sketch").evaluate(LINES)
    assert sketched["ends"] or sketched["bars"]
    corners = [each["ends"] + each["bars"] for each in (sketched, plotted)]
    assert corners[0] == pytest.approx(corners[1], abs=1), (sketched, plotted)
    assert sorted(sketched["texts"]) == sorted(plotted["texts"])


def assert_heatmaps_were_sketched_alike(page):
    page.wait_for_function(NO_SKETCH)
    sketched, plotted = page.locator("[data-panel=heatmaps] .sketch").evaluate(HEATMAPS)
    assert sketched and sketched == pytest.approx(plotted, abs=4)


def assert_markers_were_sketched_alike(page, panel):
    page.wait_for_function(NO_SKETCH)
    sketched, plotted = page.locator(f"[data-panel={panel}] .sketch").evaluate(MARKERS)
    assert sketched == pytest.approx(plotted, abs=2)
