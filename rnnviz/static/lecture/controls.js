// A step's controls, from their descriptions in the manifest (player/manifest.py). Every value is spelled as in a link.

import { button, element } from "../dom.js";

function slider({ label, stops, none }, change) {
  const [input, output] = [element("input", { type: "range", min: 0, max: stops.length - 1, ariaLabel: label }), element("output", { ariaHidden: true })];
  input.oninput = () => change(stops[input.valueAsNumber]);
  const show = (value) => {
    input.value = stops.indexOf(value);
    input.ariaValueText = output.textContent = value === "none" ? none : value.replace(/^-/, "−");
  };
  return { beside: output, widget: input, show };
}

function choice({ label, choices }, change) {
  const buttons = choices.map(([value, text]) => button(text, () => change(value)));
  const show = (value) => buttons.forEach((each, at) => each.setAttribute("aria-pressed", choices[at][0] === value));
  return { widget: element("div", { className: "choices", role: "group", ariaLabel: label }, ...buttons), show };
}

function text({ label, multiline }, change) {
  const box = element(multiline ? "textarea" : "input", { ariaLabel: label, rows: 1, autocomplete: "off", spellcheck: false });
  box.oninput = () => change(box.value);
  return { widget: box, show: (value) => box.value === value || (box.value = value) };
}

// A control that needs the server shows its value. Pressing it says why it does not move.
function fixed({ label, choices = [], none }, explain) {
  const widget = Object.assign(button("", explain), { className: "fixed" });
  const show = (value) => {
    const words = new Map([...choices, ["none", none ?? "none"]]).get(value) ?? value;
    widget.replaceChildren(element("span", { textContent: words }), element("small", { textContent: "fixed: why?" }));
    widget.ariaLabel = `${label}: ${words}. Why is it fixed?`;
  };
  return { widget, show };
}

// Gives {root, show(value)}. `change` gets a new value, and `explain` is called for a fixed control.
export function makeControl(control, pointed, change, explain) {
  const { beside = "", widget, show } = control.fixed ? fixed(control, explain) : { slider, choice, text }[control.kind](control, change);
  const label = element("span", { className: pointed ? "pointed" : "", textContent: control.label, title: control.help });
  const root = element("div", { className: "control" }, element("div", { className: "label" }, label, beside), widget);
  Object.assign(root.dataset, { control: control.name, kind: control.fixed ? "fixed" : control.kind });
  return { root, show };
}
