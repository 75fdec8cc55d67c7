// Offers only the games that the chosen bot plays.
"use strict";

(() => {
  const bot = document.getElementById("bot");
  const game = document.getElementById("game");

  function offerGames() {
    const played = bot.selectedOptions[0]?.dataset.games.split(" ") ?? [];
    for (const option of game.options) option.disabled = !played.includes(option.value);
    if (game.selectedOptions[0]?.disabled) game.value = played[0] ?? "";
  }

  bot.addEventListener("change", offerGames);
  offerGames();
  document.getElementById("fan").append(...["7D", "TC", "QH", "KH", "AS"].map((c) => Cards.face(c)));
})();
