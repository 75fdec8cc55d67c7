// Steps two tables together through one deal, from the first move that differs.
"use strict";

(() => {
  const $ = (id) => document.getElementById(id);
  const [deal, parting, near] = ["deal", "move", "seat"].map((key) => Number($("lines").dataset[key]));
  const lines = JSON.parse($("views").textContent).map((view, side) => {
    const section = document.querySelectorAll(".line")[side];
    const moments = momentsOf(view).map((moment) => ({ ...moment, deal }));
    const chosen = section.querySelector(".chosen");
    chosen.replaceChildren(...sentence(chosen.textContent, view));
    const [felt, words, note] = [".felt", ".spoken", ".move-note"].map((part) => section.querySelector(part));
    return { view, moments, table: new CardTable(felt), words, note };
  });
  const last = Math.max(...lines.map(({ moments }) => moments.length - 1));
  let at, addressTimer;

  function show(index) {
    const forward = index === at + 1;
    at = Math.max(0, Math.min(index, last));
    for (const { view, moments, table, words, note } of lines) {
      // A deal that has ended waits for the other.
      const moment = moments[at] ?? moments.at(-1);
      table.draw(view, moment, { near, animate: forward && at < moments.length });
      // Small cards need the plain faces, with their large ranks.
      for (const card of table.felt.querySelectorAll(".hand [data-card]")) {
        if (card.offsetWidth < 45) card.replaceChildren(Cards.face(card.dataset.card, true));
      }
      words.replaceChildren(spoken(moment, view));
      showNote(note, moment, view);
    }
    const where = at === last ? "Result" : at ? `Move ${at}` : "As dealt";
    $("where").textContent = where;
    $("scrub").value = at;
    $("scrub").setAttribute("aria-valuetext", where);
    [...$("moves").children].forEach((row, move) => row.setAttribute("aria-current", move === at));
  }

  function go(index) {
    show(index);
    // Browsers refuse a flood of changes to the address, which scrubbing would make.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", `#move=${at}`), 150);
  }

  function readAddress() {
    const asked = parseInt(new URLSearchParams(location.hash.slice(1)).get("move"));
    show(Number.isNaN(asked) ? (at ?? parting) : asked);
  }

  function row(move) {
    const told = (moments) => (move === last ? moments.at(-1) : move < moments.length - 1 ? moments[move] : null);
    const cell = (moment, view) => element("td", "", ...(moment ? [...sentence(moment.words, view), ...noteGist(moment)] : []));
    const cells = lines.map(({ view, moments }) => cell(told(moments), view));
    const label = button("", () => {}, move === last ? "End" : move ? String(move) : "Deal");
    const node = element("tr", move < parting ? "alike" : move === parting ? "parting" : "", element("th", "", label), ...cells);
    node.addEventListener("click", () => {
      go(move);
      $("lines").scrollIntoView({ block: "nearest" });
    });
    return node;
  }

  const ACTIONS = { back: () => go(at - 1), forward: () => go(at + 1), parting: () => go(parting), ending: () => go(last) };
  for (const [id, action] of Object.entries(ACTIONS)) $(id).addEventListener("click", action);
  addEventListener("keydown", (event) => {
    const action = { ArrowLeft: ACTIONS.back, ArrowRight: ACTIONS.forward }[event.key];
    if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
  addEventListener("hashchange", readAddress);
  $("scrub").max = last;
  $("scrub").addEventListener("input", () => go(Number($("scrub").value)));
  $("moves").append(...Array.from({ length: last + 1 }, (_, move) => row(move)));
  readAddress();
})();
