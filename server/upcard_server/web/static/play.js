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
  let over = false;

  function draw(options = {}) {
    table.draw(state.frames, moment, { near: state.seat, values: true, ...options });
  }

  function ask(text, ...choices) {
    $("prompt").replaceChildren(...sentence(text, state?.frames ?? {}));
    $("choices").replaceChildren(...choices);
    if (choices.length || over) bringInReach();
  }

  function finish(text) {
    over = true;
    $("again").hidden = false;
    ask(text);
    if (byKeyboard) $("again").querySelector("button").focus();
  }

  // On a small screen the buttons may begin below its edge. A reader further down is left alone.
  function bringInReach() {
    if ($("turn").getBoundingClientRect().bottom > innerHeight) $("turn").scrollIntoView({ block: "nearest" });
  }

  // Runs `act` only if the person agrees, having read what is at stake.
  function confirmed({ question, stakes, yes, no }, act) {
    const dialog = $("confirm");
    const refuse = button("choice", () => dialog.close(), no);
    refuse.autofocus = true;
    const agree = () => {
      dialog.close();
      act();
    };
    $("question").textContent = question;
    $("stakes").replaceChildren(...stakes.map((text) => element("li", "", text)));
    $("answers").replaceChildren(refuse, button("choice firm", agree, yes));
    dialog.showModal();
  }

  function choose({ move, label, risks }) {
    if (risks.length) confirmed({ question: `${label}?`, stakes: risks, yes: label, no: "Not now" }, () => over || send(move));
    else send(move);
  }

  function confirmLeaving(event, leave) {
    if (over) return;
    event.preventDefault();
    confirmed({ question: "Leave the table?", stakes: ["The match ends here, and cannot be taken up again."], yes: "Leave", no: "Keep playing" }, leave);
  }

  const cancel = (held) => button("choice quiet", () => offer(null, [], held), "Cancel");

  function choice(option) {
    const { move, card, takes, label } = option;
    const cards = takes.length ? takes : card ? [card] : [];
    const words = isPlugin() ? sentence(label, state.frames) : [label, ...cards.flatMap((c) => [" ", Cards.inline(c)])];
    const node = button("choice", () => choose(option), ...words);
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
    filter.addEventListener("keydown", (event) => event.key === "Enter" && narrow() && choose(found[0]));
    narrow();
    return [filter, note, list];
  }

  // A plug-in game's move is made by a click only if it begins with a card that is in the hand.
  function offerPlugin(held) {
    const hand = moment.scene.places?.[state.seat].hand.split(" ") ?? [];
    const offers = new Map();
    for (const [card, moves] of groupedByCard()) {
      if (hand.includes(card)) offers.set(card, handOffer(card, moves, held));
    }
    draw({ offers, active: state.seat });
    const listed = choices(state.legal.filter((m) => (held ? m.card === held : !offers.has(m.card))));
    if (held) ask(`How will you play ${held}?`, ...listed, cancel(held));
    else ask(`Your turn: pick a ${offers.size ? "card" : "move"}${offers.size && listed.length ? ", or a move" : ""}.`, ...listed);
  }

  // Offers what is legal, given the card picked from the hand and those picked from the table.
  function offer(held = null, picked = [], focused = held) {
    if (isPlugin()) offerPlugin(held);
    else offerBuiltIn(held, picked);
    bringInReach();
    // Drawing replaces the buttons, which would leave the keyboard at the top of the page.
    if (byKeyboard && document.activeElement === document.body) {
      const cards = $("felt");
      (cards.querySelector(`button[data-card="${focused}"]`) ?? cards.querySelector("button") ?? $("choices").firstChild)?.focus();
    }
  }

  // A tap on a card of the hand. Where cards capture, it only ever selects, and a button plays.
  // Elsewhere it plays a card that has one move, unless another card is waiting for a choice.
  function handOffer(card, moves, held) {
    const atOnce = state.frames.layout !== "captures" && moves.length === 1 && !held;
    return atOnce ? { click: () => choose(moves[0]) } : { click: () => offer(card === held ? null : card, [], card), pressed: card === held };
  }

  function offerBuiltIn(held, picked) {
    const offers = new Map([...groupedByCard()].map(([card, moves]) => [card, handOffer(card, moves, held)]));
    const fitting = state.legal.filter((m) => held && m.card === held && picked.every((c) => m.takes.includes(c)));
    const captures = fitting.filter((m) => m.takes.length);
    for (const card of new Set(captures.flatMap((m) => m.takes))) {
      const pressed = picked.includes(card);
      const click = () => offer(held, pressed ? picked.filter((c) => c !== card) : [...picked, card], card);
      offers.set(card, { click, pressed });
    }
    draw({ offers, active: state.seat });
    if (!held) {
      ask("Your turn: pick a card.", ...state.legal.filter((m) => !m.card).map(choice));
      return $("prompt").append(...hints());
    }
    const tooMany = captures.length > MOST_CAPTURE_BUTTONS;
    const listed = fitting.filter((m) => !(tooMany && m.takes.length));
    const question = state.frames.layout === "captures" && !captures.length ? `${held} captures nothing.` : `How will you play ${held}?`;
    ask(tooMany ? `Pick the cards that ${held} takes.` : question, ...listed.map(choice), cancel(held));
  }

  // What else some cards can do. A button for each would not fit a phone.
  function hints() {
    const [cards, named] = [new Map(), new Set()];
    for (const { move, card, takes, label } of state.legal) {
      if (!card || move === card || takes.length || named.has(card)) continue;
      cards.set(label, [...(cards.get(label) ?? []), card]);
      named.add(card);
    }
    return [...cards].map(([label, some]) => element("small", "", ...sentence(` ${label} with ${some.join(" or ")}.`, state.frames)));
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

  // The deals that have ended, each of which opens to its reasons.
  function keepScore(moments) {
    const ended = moments.slice(0, shown + 1).filter((m) => m.scoring);
    if (!ended.length) return;
    const row = (tag, ...cells) => element(tag, "score-row", ...cells.map((cell) => element("span", "", cell)));
    const listed = [...$("scores").querySelectorAll("details")];
    if (listed.length === ended.length) return;
    const deals = ended.map(({ deal, scoring }, i) => listed[i] ?? element("details", "", row("summary", `Deal ${deal}`, ...scoring.points.map(signed)), reasonList(scoring, state.frames)));
    $("scores").replaceChildren(row("p", "", ...state.names), ...deals, row("p", "Match", ...ended.at(-1).scoring.total));
  }

  // The last deal whose score sheet has been put away. A browser may refuse to store it.
  function dismissed(deal) {
    try {
      if (deal) sessionStorage.setItem(address, deal);
      return Number(sessionStorage.getItem(address));
    } catch {
      return 0;
    }
  }

  // A page that is reloaded takes up the game at its latest move, or at a sheet that was still open.
  function resumeAt(moments) {
    const sheet = moments.findLastIndex((m) => m.scoring);
    const open = sheet >= 0 && moments[sheet].deal > dismissed() && !moments.slice(sheet).some((m) => m.seat === state.seat);
    return open ? sheet : moments.length - 1;
  }

  async function waitAtSheet() {
    // Or the server would take the page for closed, and might give its table away.
    const reminder = setInterval(() => fetch(address, { method: "HEAD" }).catch(() => {}), PACE.reminder);
    await new Promise((resolve) => {
      ask(`Deal ${moment.deal} is over.`, button("choice firm", resolve, "Continue"));
      if (byKeyboard) $("choices").firstChild.focus();
    });
    clearInterval(reminder);
    dismissed(moment.deal);
  }

  async function catchUp() {
    const moments = state.frames ? momentsOf(state.frames) : [];
    if (!moments.length) return;
    showGuide($("guide"), state.frames);
    shown ??= resumeAt(moments) - 1;
    // A move that this seat did not notice may have changed the latest frame.
    if (isPlugin() && moment) moment = gathered(moments[shown]);
    while (shown < moments.length - 1) {
      // Only now is it certain that another deal follows.
      if (moment?.scoring) await waitAtSheet();
      moment = moments[++shown];
      const last = shown === moments.length - 1;
      ask("");
      draw({ animate: moment.move > 0 });
      keepScore(moments);
      tell(moments);
      if (moment.after) {
        await pause(PACE.trick);
        moment = gathered(moment);
        draw({ animate: true });
        await pause(PACE.gather);
      } else if (!moment.scoring && !(last && state.legal.length)) {
        await pause(moment.seat === state.seat ? PACE.own : PACE.bot);
      }
    }
  }

  async function follow() {
    for (let lost = false; ; ) {
      let latest;
      try {
        const reply = await fetch(`${address}/state?after=${lost ? -1 : (state?.version ?? -1)}`);
        if (reply.status === 404) return finish("This table has expired.");
        if (!reply.ok) throw new Error(reply.statusText);
        latest = await reply.json();
      } catch {
        lost = true;
        ask("The server does not answer. Trying again…");
        await pause(PACE.retry);
        continue;
      }
      if (latest.version === state?.version && !lost) continue;
      [state, lost] = [latest, false];
      await catchUp();
      if (state.error || state.result) {
        if (moment) draw({ ending: state.error || state.result });
        return finish(state.error || state.result);
      }
      if (state.legal.length) offer();
      else if (moment) ask(moment.scoring ? `Deal ${moment.deal} is over.` : `Waiting for ${state.names[1 - state.seat]}…`);
    }
  }

  addEventListener("keydown", (event) => {
    byKeyboard = true;
    if (event.key === "Escape" && !$("confirm").open) $("choices").querySelector(".quiet")?.click();
  });
  addEventListener("pointerdown", () => (byKeyboard = false));
  $("leave").addEventListener("submit", (event) => confirmLeaving(event, () => $("leave").submit()));
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]:not([target], [href^='#'])");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    confirmLeaving(event, () => {
      navigator.sendBeacon($("leave").action);
      location.assign(link.href);
    });
  });
  follow();
})();
