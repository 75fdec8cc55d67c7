// Draws playing cards as SVG, so that they look the same whatever fonts a device has.
"use strict";

const Cards = (() => {
  const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
  const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
  // Each pip fills a square of 20 around the origin.
  const PIPS = {
    C: "M0-10a4.7 4.7 0 0 1 3.7 7.5A4.7 4.7 0 1 1 1 4Q1.2 8 3.6 10H-3.6Q-1.2 8-1 4A4.7 4.7 0 1 1-3.7-2.5 4.7 4.7 0 0 1 0-10z",
    D: "M0-10Q3.5-4.5 8 0 3.5 4.5 0 10-3.5 4.5-8 0-3.5-4.5 0-10z",
    H: "M0 10C-3 5-9.5 1-9.5-4.3-9.5-10.5-1.5-11.5 0-5 1.5-11.5 9.5-10.5 9.5-4.3 9.5 1 3 5 0 10z",
    S: "M0-10C3-5.5 9 -2 9 2.6 9 7.5 3 8 .9 4.2Q1.2 8 3.6 10H-3.6Q-1.2 8-.9 4.2C-3 8-9 7.5-9 2.6-9-2-3-5.5 0-10z",
  };
  const pairs = (...ys) => ys.flatMap((y) => [[35, y], [65, y]]);
  const singles = (...ys) => ys.map((y) => [50, y]);
  const LAYOUTS = {
    2: singles(34, 106),
    3: singles(34, 70, 106),
    4: pairs(34, 106),
    5: [...pairs(34, 106), ...singles(70)],
    6: pairs(34, 70, 106),
    7: [...pairs(34, 70, 106), ...singles(52)],
    8: [...pairs(34, 70, 106), ...singles(52, 88)],
    9: [...pairs(28, 56, 84, 112), ...singles(70)],
    T: [...pairs(28, 56, 84, 112), ...singles(42, 98)],
  };
  // The upper half of each court figure, back to front, as [paint, path].
  const ROBE = [["", "M28 70Q28 54 43 51H57Q72 54 72 70z"], ["gold", "M41 51 50 64 59 51 63 53 50 70 37 53z"]];
  const HEAD = [["skin", "M42 32H58V43a8 9 0 0 1-16 0z"], ["dark", "M45.5 38h2v2h-2zM52.5 38h2v2h-2z"]];
  const COURTS = {
    K: [...ROBE, ["silver", "M39 32H61L62 48H38z"], ...HEAD, ["silver", "M42 43Q50 47 58 43 58 54 50 58 42 54 42 43z"], ["gold", "M39 33 36 18 44 25 50 15 56 25 64 18 61 33z"]],
    Q: [["auburn", "M40 30H60Q63 44 67 55H33Q37 44 40 30z"], ...ROBE, ...HEAD, ["lips", "M47.5 46h5L50 48z"], ["gold", "M41 33 39 24 45 27 50 20 55 27 61 24 59 33Q50 30 41 33z"]],
    J: [...ROBE, ["gold", "M39 32H61L63 47H37z"], ...HEAD, ["gold", "M54 26Q58 14 70 15 67 25 57 29z"], ["", "M36 34Q35 23 50 23 63 23 63 32z"]],
  };

  function svg(tag, attributes, ...children) {
    const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  const rankText = (card) => (card[0] === "T" ? "10" : card[0]);
  const name = (card) => `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]]}`;
  const pip = (suit, x, y, scale, turn = 0) =>
    svg("path", { d: PIPS[suit], transform: `translate(${x} ${y}) scale(${scale}) rotate(${turn})` });
  const bothWays = (draw) => [draw(), svg("g", { transform: "rotate(180 50 70)" }, draw())];

  function index(card, x, y, size) {
    const narrowed = card[0] === "T" ? { textLength: size, lengthAdjust: "spacingAndGlyphs" } : {};
    return svg("text", { x, y, "font-size": size, ...narrowed }, rankText(card));
  }

  function centre([rank, suit]) {
    if (rank === "A") return [pip(suit, 50, 70, 2.4)];
    if (rank in LAYOUTS) return LAYOUTS[rank].map(([x, y]) => pip(suit, x, y, 0.88, y > 70 ? 180 : 0));
    const figure = () => svg("g", {}, ...COURTS[rank].map(([paint, d]) => svg("path", { class: paint, d })));
    return [svg("rect", { class: "frame", x: 26, y: 11, width: 48, height: 118, rx: 4 }), ...bothWays(figure)];
  }

  // A plain face has one large index, and can be read at the size of a fingernail.
  function face(card, plain = false) {
    const corner = () => svg("g", {}, index(card, 14, 25, 22), pip(card[1], 14, 38, 0.72));
    const drawing = plain
      ? [index(card, 31, 54, 52), pip(card[1], 31, 90, 2.3)]
      : [...centre(card), ...bothWays(corner)];
    return svg("svg", { viewBox: "0 0 100 140", class: `face suit-${card[1]}`, "aria-hidden": true }, ...drawing);
  }

  function suit(letter) {
    const attributes = { viewBox: "-10 -10 20 20", class: `pip suit-${letter}`, "aria-hidden": true };
    return svg("svg", attributes, pip(letter, 0, 0, 1));
  }

  // A card as it is written within a sentence.
  function inline(card) {
    const node = document.createElement("span");
    node.className = `written suit-${card[1]}`;
    node.setAttribute("role", "img");
    node.setAttribute("aria-label", name(card));
    node.append(rankText(card), suit(card[1]));
    return node;
  }

  return { face, suit, inline, name, suitName: (letter) => SUITS[letter] };
})();
