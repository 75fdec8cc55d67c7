// Draws the cards of the examples on "How to play".
"use strict";

for (const node of document.querySelectorAll(".example [data-card]")) {
  node.setAttribute("role", "img");
  node.setAttribute("aria-label", Cards.name(node.dataset.card));
  node.replaceChildren(Cards.face(node.dataset.card));
}
