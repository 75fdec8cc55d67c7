// Fills a <details> with a game's card values and its rules in short, as the game words them.
"use strict";

function showGuide(details, { guide }) {
  if (!guide || !details.hidden) return;
  const heading = (scope, text) => Object.assign(element("th", "", text), { scope });
  const ranks = guide.values[0].ranks.map(([rank]) => heading("col", rank === "T" ? "10" : rank));
  const rows = guide.values.map(({ label, ranks }) => element("tr", "", heading("row", label), ...ranks.map(([, value]) => element("td", "", value))));
  const table = element("table", "", element("thead", "", element("tr", "", heading("col", "card"), ...ranks)), element("tbody", "", ...rows));
  details.querySelector("summary").after(table, element("ul", "", ...guide.notes.map((note) => element("li", "", note))));
  details.hidden = false;
}
