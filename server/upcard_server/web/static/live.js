// Keeps an unfinished league's page up to date, and the reader's place in it.
(async function () {
  const content = document.getElementById("content");
  const stops = () => [...content.querySelectorAll("a, [tabindex]")];
  const panes = () => [...content.querySelectorAll(".scroll")];
  const key = (stop) => stop.getAttribute("href") || stop.getAttribute("aria-label");

  function swap(fresh) {
    const focused = document.activeElement;
    const twins = () => stops().filter((stop) => key(stop) === key(focused));
    const place = twins().indexOf(focused);
    const offsets = panes().map((pane) => pane.scrollLeft);
    const { scrollX, scrollY } = window;
    content.replaceChildren(...fresh.childNodes);
    panes().forEach((pane, n) => (pane.scrollLeft = offsets[n] || 0));
    twins()[place]?.focus({ preventScroll: true });
    scrollTo(scrollX, scrollY);
  }

  while (content?.hasAttribute("data-live")) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    if (document.hidden || !getSelection().isCollapsed) continue;
    // A server that is restarting gets asked again.
    const html = await fetch(location.href).then((reply) => reply.text()).catch(() => "");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("content");
    if (!fresh) continue;
    content.toggleAttribute("data-live", fresh.hasAttribute("data-live"));
    if (fresh.innerHTML !== content.innerHTML) swap(fresh);
  }
})();
