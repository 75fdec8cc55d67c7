// Draws the server's frames as a card table. The replay and the live game both use it.
"use strict";

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(className, onClick, ...children) {
  const node = element("button", className, ...children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

// A sentence as nodes, with its cards drawn. A name stays as it is, even if it looks like a card.
function sentence(text, { names, cards }) {
  if (!cards) return [text];
  const kept = names.map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const parts = text.split(new RegExp(`(?<!\\w)(${[...kept, "[2-9ATJQK][CDHS]"].join("|")})(?!\\w)`));
  return parts.map((part, i) => (i % 2 && !names.includes(part) ? Cards.inline(part) : part));
}

// A moment in words. The score sheet already shows a scoring, so that is for screen readers alone.
function spoken({ words, scoring }, view) {
  return element("span", scoring ? "visually-hidden" : "", ...sentence(words, view));
}

// Why a deal scored as it did, and the sums behind that.
function reasonList({ reasons, workings = [] }, view) {
  const item = (className) => (text) => element("li", className, ...sentence(text, view));
  return element("ul", "", ...reasons.map(item("")), ...workings.map(item("working")));
}

// The first line of a move's note, for a list of moves.
const noteGist = ({ note }) => (note ? [element("small", "note-gist", note.trim().split("\n")[0])] : []);

function showNote(box, { note, seat: writer }, view) {
  if (!box) return;
  // Hidden but still there, so that the page does not jump from move to move.
  box.classList.toggle("empty", !note);
  box.firstChild.textContent = note ? `Note by ${view.names[writer]}` : "";
  box.lastChild.textContent = note ?? "";
}

const signed = (points) => `${points < 0 ? "" : "+"}${points}`;

// Every moment of a match that can be shown: each frame, and after a deal's last its scoring.
function momentsOf(view) {
  return view.deals.flatMap((deal, number) => {
    const frames = [...deal.frames];
    if (deal.scoring) {
      const last = frames.at(-1);
      const words = deal.scoring.reasons.join(" ");
      frames.push({ scene: last.after ?? last.scene, scoring: deal.scoring, marked: deal.scoring.marked, words });
    }
    return frames.map((frame, move) => ({ ...frame, previous: frames[move - 1]?.scene, deal: number + 1, move, dealer: deal.dealer, score: deal.score }));
  });
}

// The same moment, once the cards that were won have been gathered.
const gathered = (moment) =>
  moment.after ? { ...moment, scene: moment.after, after: null, marked: "", played: null, banner: null } : moment;

class CardTable {
  static CALM = matchMedia("(prefers-reduced-motion: reduce)");

  constructor(felt) {
    this.felt = felt;
    let width = innerWidth;
    addEventListener("resize", () => {
      if (width !== innerWidth) this.#fit();
      width = innerWidth;
    });
  }

  // `near` is the seat at the bottom. `offers` maps a card to {pressed, click}, making it a button.
  // `ending` is the match's result, for the last score sheet. `values` writes its value on each card.
  draw(view, moment, { near = 0, animate = false, offers = new Map(), active = moment.seat, ending = "", values = false } = {}) {
    const before = animate && !CardTable.CALM.matches ? this.#positions() : null;
    Object.assign(this, { view, moment, offers, active });
    this.values = new Map(values ? view.guide?.values[0].ranks : []);
    this.felt.dataset.layout = moment.scene.views ? "views" : view.layout;
    if (moment.scene.views) return this.#drawViews(near, ending);
    const middle = element("div", "middle", ...this.#cards(moment.scene.middle, view.layout === "plugin" ? undefined : offers));
    const centre = element("div", "centre", this.#stock(), this.#named(middle, "On the table"));
    if (moment.scoring) centre.append(this.#scoring(ending));
    else if (moment.banner) centre.append(element("div", "shout", moment.banner));
    this.felt.replaceChildren(this.#place(1 - near, "far"), centre, this.#place(near, "near"));
    this.#fit();
    if (before) this.#slideFrom(before);
  }

  // For a game with no table. The score sheet goes last, since it must not cover a board.
  #drawViews(near, ending) {
    const { scene, previous, scoring, banner } = this.moment;
    const places = [near, 1 - near].map((seat) => {
      const rows = scene.views[seat];
      const sheet = rows ? Views.sheet(this.view, rows, previous?.views?.[seat]) : "";
      return this.#named(element("div", rows ? "view-place" : "view-place hidden-view", this.#plate(seat), sheet), `View of ${this.view.names[seat]}`);
    });
    this.felt.replaceChildren(...places, scoring ? this.#scoring(ending) : banner ? element("div", "shout", banner) : "");
  }

  #named(node, label) {
    node.setAttribute("role", "group");
    node.setAttribute("aria-label", label);
    return node;
  }

  #cards(text, offers = new Map(), plain = false) {
    return text.split(" ").filter(Boolean).map((card) => {
      const offer = offers.get(card);
      const node = offer ? button("playing-card", offer.click) : element("div", "playing-card");
      if (!offer) node.setAttribute("role", "img");
      else if (offer.pressed !== undefined) node.setAttribute("aria-pressed", offer.pressed);
      node.setAttribute("aria-label", Cards.name(card));
      node.dataset.card = card;
      if (this.values.has(card[0])) node.dataset.value = this.values.get(card[0]);
      node.classList.toggle("marked", Boolean(this.moment.marked?.includes(card)));
      node.classList.toggle("played", this.moment.played === card);
      node.append(Cards.face(card, plain));
      return node;
    });
  }

  #plate(seat) {
    const { scene, after, score, scoring, dealer } = this.moment;
    const name = this.view.names[seat];
    const total = element("span", "match-score", element("small", "", "match "), (scoring?.total ?? score)[seat]);
    const tally = element("span", "tally", (after ?? scene).places?.[seat].tally ?? "");
    const who = element("span", "who", element("b", "", name), dealer === seat ? element("small", "", "dealer") : "");
    const plate = element("div", "plate", total, who, tally);
    plate.classList.toggle("active", this.active === seat);
    return plate;
  }

  #place(seat, side) {
    const place = this.moment.scene.places[seat];
    const name = this.view.names[seat];
    const backs = Array.from({ length: place.hidden }, () => element("div", "playing-card back"));
    const hand = element("div", "hand", ...this.#cards(place.hand, this.offers, place.hand.split(" ").length > 6), ...backs);
    hand.dataset.seat = seat;
    hand.classList.toggle("large", hand.children.length > 6);
    const won = element("div", "won-pile", ...this.#cards(place.won, undefined, true).map((card) => element("div", "", card)));
    this.#named(hand, `Hand of ${name}` + (place.hidden ? `, ${place.hidden} face down` : ""));
    return element("div", `seat-place ${side}`, this.#plate(seat), hand, this.#named(won, `Won by ${name}`));
  }

  #stock() {
    const { stock, turned, trump, closed } = this.moment.scene;
    const pile = element("div", "stock-pile");
    if (turned) pile.append(...this.#cards(turned));
    if (stock > (turned ? 1 : 0)) pile.append(element("div", "playing-card back"));
    pile.classList.toggle("closed", closed);
    const caption = element("p", "", closed ? "Stock closed" : stock ? `${stock} in stock` : "No stock");
    const node = element("div", "stock", pile, caption);
    // A plug-in game may never have had one.
    node.classList.toggle("absent", this.view.layout === "plugin" && !stock && !turned);
    if (trump) {
      const badge = element("span", "trump", Cards.suit(trump));
      badge.setAttribute("role", "img");
      badge.setAttribute("aria-label", Cards.suitName(trump));
      node.append(element("p", "", badge, " trumps"));
    }
    return node;
  }

  #scoring(ending) {
    const { scoring, deal } = this.moment;
    const { names } = this.view;
    const gains = names.map((name, seat) => element("span", "", `${name} `, element("b", "", signed(scoring.points[seat]))));
    const heading = element("p", "gains", element("b", "", `Deal ${deal}`), ...gains);
    const sheet = element("div", "score-sheet", heading, reasonList(scoring, this.view));
    if (ending) sheet.append(element("p", "ending", ending));
    return sheet;
  }

  // Gives the cards in the middle the greatest width at which they all fit.
  #fit() {
    const middle = this.felt.querySelector(".middle");
    if (!middle) return;
    for (const hand of this.felt.querySelectorAll(".hand.large")) this.#fitHand(hand);
    const [gap, smallest, plainBelow] = [6, 30, 54];
    const cards = [...middle.children];
    const [across, down] = [middle.clientWidth + gap, parseFloat(getComputedStyle(middle).minHeight) + gap];
    const room = (width) => Math.floor(across / (width + gap)) * Math.floor(down / (width * 1.4 + gap));
    let width = Math.floor(this.felt.querySelector(".stock-pile").clientHeight / 1.25);
    while (width > smallest && room(width) < cards.length) width -= 1;
    middle.style.setProperty("--card", `${width}px`);
    for (const node of cards) node.replaceChildren(Cards.face(node.dataset.card, width < plainBelow));
  }

  // A large hand gets smaller cards, in two rows or more.
  #fitHand(hand) {
    const across = Math.max(7, Math.ceil(hand.children.length / 2));
    hand.style.setProperty("--held", `${Math.max(32, Math.floor(hand.clientWidth / across) - 5)}px`);
  }

  #positions() {
    const nodes = [...this.felt.querySelectorAll("[data-card]")];
    const places = new Map();
    for (const node of nodes) places.set(node.dataset.card, [...(places.get(node.dataset.card) ?? []), node.getBoundingClientRect()]);
    return places;
  }

  #slideFrom(before) {
    for (const node of this.felt.querySelectorAll("[data-card]")) {
      if (node.parentNode.matches(".stock-pile")) continue;
      const source = node.matches(".played") ? `.hand[data-seat="${this.moment.seat}"]` : ".stock-pile";
      const to = node.getBoundingClientRect();
      // Of two cards alike, it was the nearer.
      const away = (place) => Math.hypot(place.x - to.x, place.y - to.y);
      const known = before.get(node.dataset.card)?.sort((a, b) => away(a) - away(b))[0];
      const from = known ?? this.felt.querySelector(source).getBoundingClientRect();
      const x = from.x + from.width / 2 - to.x - to.width / 2;
      const y = from.y + from.height / 2 - to.y - to.height / 2;
      if (Math.hypot(x, y) < 2) continue;
      const start = { translate: `${x}px ${y}px`, scale: known ? from.width / to.width : 1, offset: 0 };
      node.animate([start], { duration: 320, easing: "cubic-bezier(.2, .7, .3, 1)" });
    }
  }
}
