// A game against a bot: shows the server's frames at a human pace, and offers its legal moves.
"use strict";

(() => {
  const PACE = { own: 550, bot: 500, trick: 1200, gather: 350, retry: 2000, reminder: 20000 };
  const MOST_CAPTURE_BUTTONS = 4;
  const MOVES = { unfiltered: 12, listed: 200 };
  const $ = (id) => document.getElementById(id);
  const address = `/play/${$("felt").dataset.table}`;
  const table = new CardTable($("felt"));
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const isPlugin = () => state.frames.layout === "plugin";
  let state, moment;
  let shown = null;
  let byKeyboard = false;

  function draw(options = {}) {
    table.draw(state.frames, moment, { near: state.seat, ...options });
  }

  function ask(text, ...choices) {
    $("prompt").replaceChildren(...sentence(text, state?.frames ?? {}));
    $("choices").replaceChildren(...choices);
  }

  function finish(text) {
    const again = element("a", "choice", "Play again");
    again.href = "/play";
    ask(text, again);
  }

  function choice({ move, card, takes, label }) {
    const cards = takes.length ? takes : card ? [card] : [];
    const words = isPlugin() ? sentence(label, state.frames) : [label, ...cards.flatMap((c) => [" ", Cards.inline(c)])];
    const node = button("choice", () => send(move), ...words);
    node.dataset.move = move;
    return node;
  }

  // Buttons for the moves, and for many of them a box that narrows them down.
  function choices(moves) {
    if (moves.length <= MOVES.unfiltered) return moves.map(choice);
    const [filter, list, note] = [element("input", "move-filter"), element("div", "many-moves"), element("small", "muted")];
    Object.assign(filter, { type: "search", placeholder: "Type part of a move", ariaLabel: "Find a move" });
    let found;
    const narrow = () => {
      const words = filter.value.toLowerCase().split(" ").filter(Boolean);
      const exact = (m) => m.move.toLowerCase() === words.join(" ");
      found = moves.filter((m) => words.every((word) => m.move.toLowerCase().includes(word))).sort((a, b) => exact(b) - exact(a));
      list.replaceChildren(...found.slice(0, MOVES.listed).map(choice));
      note.textContent = `${Math.min(found.length, MOVES.listed)} of ${moves.length} moves`;
      return found.length === 1 || (found.length && exact(found[0]));
    };
    filter.addEventListener("input", narrow);
    filter.addEventListener("keydown", (event) => event.key === "Enter" && narrow() && send(found[0].move));
    narrow();
    return [filter, note, list];
  }

  // A plug-in game's move is made by a click only if it begins with a card that is in the hand.
  function offerPlugin(held) {
    const hand = moment.scene.places?.[state.seat].hand.split(" ") ?? [];
    const offers = new Map();
    for (const [card, moves] of groupedByCard()) {
      const click = () => (moves.length === 1 ? send(moves[0].move) : offer(card === held ? null : card, [], card));
      if (hand.includes(card)) offers.set(card, { click, pressed: moves.length > 1 ? card === held : undefined });
    }
    draw({ offers, active: state.seat });
    const listed = choices(state.legal.filter((m) => (held ? m.card === held : !offers.has(m.card))));
    if (held) ask(`How will you play ${held}?`, ...listed, button("choice quiet", () => offer(null, [], held), "Cancel"));
    else ask(`Your turn: pick a ${offers.size ? "card" : "move"}${offers.size && listed.length ? ", or a move" : ""}.`, ...listed);
  }

  // Offers what is legal, given the card picked from the hand and those picked from the table.
  function offer(held = null, picked = [], focused = held) {
    if (isPlugin()) offerPlugin(held);
    else offerBuiltIn(held, picked);
    // Drawing replaces the buttons, which would leave the keyboard at the top of the page.
    if (byKeyboard && document.activeElement === document.body) {
      const cards = $("felt");
      (cards.querySelector(`button[data-card="${focused}"]`) ?? cards.querySelector("button") ?? $("choices").firstChild)?.focus();
    }
  }

  function offerBuiltIn(held, picked) {
    const offers = new Map();
    for (const [card, moves] of groupedByCard()) {
      const click = () => (moves.length === 1 ? send(moves[0].move) : offer(card === held ? null : card, [], card));
      offers.set(card, { click, pressed: moves.length > 1 ? card === held : undefined });
    }
    const fitting = state.legal.filter((m) => held && m.card === held && picked.every((c) => m.takes.includes(c)));
    const captures = fitting.filter((m) => m.takes.length);
    const complete = captures.find((m) => m.takes.length === picked.length);
    if (complete) return send(complete.move);
    for (const card of new Set(captures.flatMap((m) => m.takes))) {
      const pressed = picked.includes(card);
      const click = () => offer(held, pressed ? picked.filter((c) => c !== card) : [...picked, card], card);
      offers.set(card, { click, pressed });
    }
    draw({ offers, active: state.seat });
    if (held) {
      const listed = fitting.filter((m) => !m.takes.length || captures.length <= MOST_CAPTURE_BUTTONS);
      const cancel = button("choice quiet", () => offer(null, [], held), "Cancel");
      ask(captures.length ? `Pick the cards that ${held} takes.` : `How will you play ${held}?`, ...listed.map(choice), cancel);
    } else {
      ask("Your turn: pick a card.", ...state.legal.filter((m) => m.move !== m.card && !m.takes.length).map(choice));
    }
  }

  function groupedByCard() {
    const groups = new Map();
    for (const move of state.legal.filter((m) => m.card)) {
      if (!groups.has(move.card)) groups.set(move.card, []);
      groups.get(move.card).push(move);
    }
    return groups;
  }

  async function send(move) {
    const { version } = state;
    draw();
    ask("");
    let problem = "The server did not answer. Try again.";
    try {
      const body = JSON.stringify({ version, move });
      const reply = await fetch(`${address}/move`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
      if (reply.ok) return;
      problem = "That move was refused. Try again.";
      problem = (await reply.json()).detail;
    } catch {
      // The answer gave no reason, so the general one stands.
    }
    if (state.version !== version) return;
    offer();
    $("prompt").textContent = problem;
  }

  function tell(moments) {
    const told = moments.slice(0, shown + 1).filter((m) => m.deal === moment.deal);
    $("moves").replaceChildren(...told.map((m) => element("li", "", ...sentence(m.words, state.frames))));
    $("moves").scrollTop = $("moves").scrollHeight;
    $("words").replaceChildren(spoken(moment, state.frames));
  }

  async function catchUp() {
    const moments = state.frames ? momentsOf(state.frames) : [];
    if (!moments.length) return;
    // A page that is reloaded takes up the game at its latest move.
    shown ??= moments.length - 2;
    // A move that this seat did not notice may have changed the latest frame.
    if (isPlugin() && moment) moment = gathered(moments[shown]);
    while (shown < moments.length - 1) {
      moment = moments[++shown];
      const last = shown === moments.length - 1;
      ask("");
      draw({ animate: moment.move > 0 });
      tell(moments);
      if (moment.scoring && !(last && state.result)) {
        // Or the server would take the page for closed, and might give its table away.
        const reminder = setInterval(() => fetch(address, { method: "HEAD" }).catch(() => {}), PACE.reminder);
        await new Promise((resolve) => {
          ask(`Deal ${moment.deal} is over.`, button("choice", resolve, "Continue"));
          if (byKeyboard) $("choices").firstChild.focus();
        });
        clearInterval(reminder);
      } else if (moment.after) {
        await pause(PACE.trick);
        moment = gathered(moment);
        draw({ animate: true });
        await pause(PACE.gather);
      } else if (!(last && state.legal.length)) {
        await pause(moment.seat === state.seat ? PACE.own : PACE.bot);
      }
    }
  }

  async function follow() {
    for (let lost = false; ; ) {
      let news;
      try {
        const reply = await fetch(`${address}/state?after=${lost ? -1 : (state?.version ?? -1)}`);
        if (reply.status === 404) return finish("This table has expired.");
        if (!reply.ok) throw new Error(reply.statusText);
        news = await reply.json();
      } catch {
        lost = true;
        ask("The server does not answer. Trying again…");
        await pause(PACE.retry);
        continue;
      }
      if (news.version === state?.version && !lost) continue;
      [state, lost] = [news, false];
      await catchUp();
      if (state.error || state.result) {
        if (moment) draw({ ending: state.error || state.result });
        return finish(state.error || state.result);
      }
      if (state.legal.length) offer();
      else if (moment) ask(`Waiting for ${state.names[1 - state.seat]}…`);
    }
  }

  addEventListener("keydown", (event) => {
    byKeyboard = true;
    if (event.key === "Escape") $("choices").querySelector(".quiet")?.click();
  });
  addEventListener("pointerdown", () => (byKeyboard = false));
  follow();
})();
