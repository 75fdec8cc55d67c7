// Offers only the bots that play the chosen game.
"use strict";

(() => {
  const bot = document.getElementById("bot");
  const game = document.getElementById("game");

  function offerBots() {
    for (const option of bot.options) {
      option.disabled = option.hidden = !JSON.parse(option.dataset.games).includes(game.value);
    }
    if (bot.selectedOptions[0]?.disabled) bot.selectedIndex = [...bot.options].findIndex((option) => !option.disabled);
    document.getElementById("rules").href = game.selectedOptions[0].dataset.rules;
  }

  game.addEventListener("change", offerBots);
  offerBots();
  document.getElementById("fan").append(...["7D", "TC", "QH", "KH", "AS"].map((c) => Cards.face(c)));
})();
