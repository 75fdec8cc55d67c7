// Draws each forfeited turn on an entrant's pages, once it is in view.
"use strict";

(() => {
  function drawAll() {
    for (const holder of document.querySelectorAll("[data-table]:empty")) {
      // A table is fitted to its width, which it has not got in a closed section.
      if (holder.closest("details:not([open])")) continue;
      const view = JSON.parse(holder.dataset.table);
      const seat = Number(holder.dataset.seat);
      const moment = momentsOf(view).at(-1);
      const felt = element("div", "felt");
      holder.append(felt, element("p", "note", "Just before: ", ...sentence(moment.words, view)));
      new CardTable(felt).draw(view, moment, { near: seat, active: seat });
    }
  }

  drawAll();
  document.addEventListener("toggle", drawAll, true);
  document.addEventListener("refreshed", drawAll);
})();
