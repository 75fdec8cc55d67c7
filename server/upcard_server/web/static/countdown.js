// Makes the time left tick. It counts from the server's figure, since this clock may be wrong.
(function () {
  const ends = new WeakMap();

  function tick() {
    for (const timer of document.querySelectorAll(".countdown")) {
      if (!ends.has(timer)) ends.set(timer, Date.now() + 1000 * timer.dataset.seconds);
      let left = Math.max(0, Math.floor((ends.get(timer) - Date.now()) / 1000));
      for (const figure of timer.querySelectorAll("[data-size]")) {
        const text = String(Math.floor(left / figure.dataset.size)).padStart(2, "0");
        if (figure.textContent !== text) figure.textContent = text;
        left %= figure.dataset.size;
      }
    }
  }

  tick();
  setInterval(tick, 250);
})();
