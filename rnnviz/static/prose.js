// Text from lectures/cards.py: marks its terms, and makes a question's choices answer.

import { markTerms } from "./terms.js";

function choose({ target }) {
  const choice = target.closest(".question [data-right]");
  if (!choice) return;
  const question = choice.closest(".question");
  for (const each of question.querySelectorAll("[data-right]")) each.setAttribute("aria-pressed", each === choice);
  question.querySelector(".verdict").textContent = choice.dataset.right === "1" ? "Right." : "That is not right. Here is why.";
  question.querySelector(".answer").hidden = false;
}

export function enliven(root) {
  markTerms(root);
  root.onclick = choose;
}
