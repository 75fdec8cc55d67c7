// Steps through the frames that a match's page carries, and keeps the place in the address.
"use strict";

(() => {
  const PACE = { move: 1100, gather: 500, scoring: 4000 };
  const ICONS = { play: "M8 5v14l11-7z", pause: "M7 5h3.5v14H7zM13.5 5H17v14h-3.5z" };
  const $ = (id) => document.getElementById(id);
  const views = JSON.parse($("views").textContent);
  const table = new CardTable($("felt"));
  let seat, view, moments, listedDeal, timer, addressTimer;
  let at = 0;
  let tabbing = false;

  function lookAs(value) {
    seat = ["0", "1"].includes(value) ? Number(value) : null;
    view = views[seat === null ? 0 : seat + 1];
    moments = momentsOf(view);
    listedDeal = null;
    $("onlooker").value = seat ?? "";
    $("scrub").max = moments.length - 1;
    // It may name a card that the other seat never saw.
    if ($("evidence")) $("evidence").hidden = seat === 1 - Number($("forfeit").dataset.seat);
  }

  // The nearest moment that there is: a mirrored match may have fewer deals.
  function find(deal, move = 0) {
    deal = Math.max(1, Math.min(deal, view.deals.length));
    return moments.findLastIndex((moment) => moment.deal === deal && moment.move <= Math.max(move, 0));
  }

  function markCurrent(buttons, current) {
    buttons.forEach((node, i) => node.setAttribute("aria-current", i === current));
  }

  function listMoves({ deal, move }) {
    const list = $("moves");
    if (listedDeal !== deal) {
      const row = (m) => button("", () => go(find(deal, m.move)), element("span", "", ...sentence(m.words, view)), ...noteGist(m));
      list.replaceChildren(...moments.filter((m) => m.deal === deal).map((m) => element("li", "", row(m))));
      listedDeal = deal;
    }
    const rows = list.querySelectorAll("button");
    markCurrent(rows, move);
    // One stop for the Tab key, since the arrow keys move through the list.
    rows.forEach((node, i) => (node.tabIndex = i === move ? 0 : -1));
    if (list.contains(document.activeElement)) rows[move].focus({ preventScroll: true });
    list.scrollTop = rows[move].offsetTop - list.clientHeight / 2 + rows[move].clientHeight / 2;
  }

  function show(index) {
    const animate = index === at + 1 && moments[index]?.move > 0;
    at = Math.max(0, Math.min(index, moments.length - 1));
    const moment = moments[at];
    const ending = at < moments.length - 1 ? "" : $("result").textContent;
    table.draw(view, moment, { near: seat ?? 0, animate, ending });
    $("words").replaceChildren(spoken({ ...moment, words: `${moment.words} ${ending}`.trim() }, view));
    const where = `Deal ${moment.deal}, ${moment.scoring ? "scoring" : moment.move ? `move ${moment.move}` : "as dealt"}`;
    $("where").textContent = where;
    $("scrub").value = at;
    $("scrub").setAttribute("aria-valuetext", where);
    markCurrent([...$("deals").children], moment.deal - 1);
    listMoves(moment);
    showNote($("note"), moment, view);
    if ($("mirror")) $("mirror").hash = `deal=${moment.deal}` + (seat === null ? "" : `&seat=${seat}`);
  }

  // Browsers refuse a flood of changes to the address, which scrubbing would make.
  function writeAddress() {
    clearTimeout(addressTimer);
    const hash = `#deal=${moments[at].deal}&move=${moments[at].move}` + (seat === null ? "" : `&seat=${seat}`);
    addressTimer = setTimeout(() => history.replaceState(null, "", hash), 150);
  }

  function readAddress() {
    const asked = new URLSearchParams(location.hash.slice(1));
    clearTimeout(addressTimer);
    setPlaying(false);
    lookAs(asked.get("seat"));
    if ($("forfeit") && !asked.has("deal")) show(moments.length - 1);
    else show(find(parseInt(asked.get("deal")) || 1, parseInt(asked.get("move")) || 0));
  }

  function go(index) {
    setPlaying(false);
    show(index);
    writeAddress();
  }

  function setPlaying(playing) {
    clearTimeout(timer);
    $("autoplay").setAttribute("aria-pressed", playing);
    $("autoplay").querySelector("path").setAttribute("d", playing ? ICONS.pause : ICONS.play);
  }

  function playOn() {
    show(at + 1);
    writeAddress();
    if (at === moments.length - 1) return setPlaying(false);
    const moment = moments[at];
    const gather = () => {
      table.draw(view, gathered(moment), { near: seat ?? 0, animate: true });
      timer = setTimeout(playOn, PACE.gather);
    };
    timer = setTimeout(moment.after ? gather : playOn, moment.scoring ? PACE.scoring : PACE.move);
  }

  function toggleAutoplay() {
    const playing = $("autoplay").getAttribute("aria-pressed") !== "true";
    setPlaying(playing);
    if (playing && at === moments.length - 1) at = -1;
    if (playing) playOn();
  }

  const ACTIONS = {
    "earlier-deal": () => go(find(moments[at].deal - (moments[at].move ? 0 : 1))),
    back: () => go(at - 1),
    autoplay: toggleAutoplay,
    forward: () => go(at + 1),
    "later-deal": () => go(moments[at].deal < view.deals.length ? find(moments[at].deal + 1) : moments.length),
  };

  // Space works a control that was reached with Tab. After a click, it is for autoplay.
  const keepsSpace = (node) => tabbing && node.matches("button, select, summary") && !$("moves").contains(node);

  function onKey(event) {
    if (event.key === "Tab") tabbing = true;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const action = {
      ArrowLeft: ACTIONS[event.shiftKey ? "earlier-deal" : "back"],
      ArrowRight: ACTIONS[event.shiftKey ? "later-deal" : "forward"],
      " ": keepsSpace(event.target) ? null : toggleAutoplay,
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  views[0].deals.forEach(({ scoring }, i) => {
    const points = element("b", "", scoring ? scoring.points.join(Math.min(...scoring.points) < 0 ? " / " : "–") : "–");
    $("deals").append(button("", () => go(find(i + 1)), element("small", "", `Deal ${i + 1} `), points));
  });
  for (const [id, action] of Object.entries(ACTIONS)) $(id).addEventListener("click", action);
  $("scrub").addEventListener("input", () => go(Number($("scrub").value)));
  $("onlooker").addEventListener("change", () => {
    // A seat may not have noticed every move, so the place is kept only within the deal.
    const { deal, move, scoring } = moments[at];
    lookAs($("onlooker").value);
    go(find(deal, scoring ? Infinity : move));
    // Or the next key might choose the other seat, and give its hand away.
    if (!tabbing) $("onlooker").blur();
  });
  addEventListener("keydown", onKey);
  // Some browsers press a button when Space is let go, whatever became of its keydown.
  addEventListener("keyup", (event) => event.key === " " && !keepsSpace(event.target) && event.preventDefault());
  addEventListener("pointerdown", () => (tabbing = false));
  // A link to a part of the page, such as #main, keeps the place and the onlooker.
  addEventListener("hashchange", () => ($(location.hash.slice(1)) ? writeAddress() : readAddress()));
  showGuide($("guide"), views[0]);
  readAddress();
  if ($("forfeit") && at === moments.length - 1 && $("felt").getBoundingClientRect().bottom > innerHeight) $("forfeit").scrollIntoView();
})();
