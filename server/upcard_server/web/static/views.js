// Lays out a seat's view of a game that has no drawn table, and marks what has just changed.
"use strict";

const Views = (() => {
  const changed = (...children) => element("mark", "", ...children);

  // Of a board, the squares that differ.
  function board(text, was = text) {
    const earlier = was.split("\n");
    return text.split("\n").flatMap((line, y) => {
      const old = [...(earlier[y] ?? "")];
      const runs = [];
      [...line].forEach((letter, x) => {
        const differs = letter !== (old[x] ?? " ");
        if (runs.at(-1)?.differs === differs) runs.at(-1).text += letter;
        else runs.push({ differs, text: letter });
      });
      return [y ? "\n" : "", ...runs.map((run) => (run.differs ? changed(run.text) : run.text))];
    });
  }

  // Of a list that has grown, only its new end.
  function line(text, was = text, view) {
    if (text === was) return sentence(text, view);
    const kept = text.startsWith(was) ? text.slice(was.length).match(/^,? /) : null;
    const cut = kept ? was.length + kept[0].length : 0;
    return [...sentence(text.slice(0, cut), view), changed(...sentence(text.slice(cut), view))];
  }

  // `rows` and `before` are places in `view.rows`. With no `before`, nothing is marked.
  function sheet(view, rows, before) {
    const earlier = new Map(before?.map((row) => view.rows[row]));
    const fields = rows.map((row) => {
      const [label, text] = view.rows[row];
      const was = before ? (earlier.get(label) ?? "") : undefined;
      if (!text.includes("\n")) return element("div", "", element("dt", "", label), element("dd", "", ...line(text, was, view)));
      const drawn = element("pre", "", ...board(text, was));
      drawn.tabIndex = 0;
      return element("div", "block", element("dt", "", label), element("dd", "", drawn));
    });
    return element("dl", "view-sheet", ...fields);
  }

  return { sheet };
})();
