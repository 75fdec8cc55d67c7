// Keeps `#content[data-live]` up to date. It changes only what differs, so the reader keeps their
// place: open sections, focus, scrolling, half-typed fields and chosen files.
//
// Give a section an `id` if its summary may change. What has `data-keep` is left alone.
// After each change, `#content` gets a "refreshed" event, which bubbles.
(async function () {
  const PAUSE_MS = 2000;
  const STATEFUL = "[id], form, details, input, select, textarea, button, a, [tabindex]";
  const content = document.getElementById("content");

  /** What tells an element from the others of the page, wherever it has moved. */
  function identity(element) {
    // A form's fields hide its properties of the same name, such as `id` and `action`.
    const own = (...names) => names.map((name) => element.getAttribute(name));
    const of = (other) => other && identity(other);
    if (element.hasAttribute("id")) return [element.tagName, own("id")].join();
    if (element.matches("form")) {
      const hidden = [...element.querySelectorAll("[type=hidden]")];
      return ["FORM", own("action"), hidden.map((field) => field.value)].join();
    }
    if (element.matches("details")) {
      const summary = element.querySelector("summary")?.textContent;
      return ["DETAILS", of(element.querySelector("form")) ?? summary].join();
    }
    const choice = element.matches("[type=radio], [type=checkbox], button") ? own("value") : "";
    const names = own("href", "name", "type", "aria-label");
    return [element.tagName, names, choice, of(element.closest("form"))].join();
  }

  /** For each stateful element of the fresh page, the same one on the screen. */
  function pairUp(fresh) {
    const shown = new Map();
    for (const element of content.querySelectorAll(STATEFUL)) {
      const key = identity(element);
      if (!shown.has(key)) shown.set(key, []);
      shown.get(key).push(element);
    }
    const twins = new Map();
    for (const element of fresh.querySelectorAll(STATEFUL)) {
      twins.set(element, shown.get(identity(element))?.shift());
    }
    // Sections that have only been reworded.
    const nameless = (element) => element.matches("details:not([id])");
    const gone = [...shown.values()].flat().filter(nameless);
    const come = [...twins.keys()].filter((element) => nameless(element) && !twins.get(element));
    if (gone.length === come.length) come.forEach((element, n) => twins.set(element, gone[n]));
    return twins;
  }

  function copyAttributes(node, fresh) {
    for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === node.getAttribute(name)) continue;
      if (value === null) node.removeAttribute(name);
      else node.setAttribute(name, value);
    }
  }

  /** Make `node` look like `fresh`. */
  function patch(node, fresh, twins) {
    if (node.nodeType !== Node.ELEMENT_NODE) {
      if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
      return;
    }
    copyAttributes(node, fresh);
    const spare = [...node.childNodes].filter((child) => !child.matches?.(STATEFUL));
    const wanted = [...fresh.childNodes].map((child) => {
      const alike = (other) => other.nodeName === child.nodeName;
      const place = twins.has(child) ? -1 : spare.findIndex(alike);
      let twin = place < 0 ? twins.get(child) : spare.splice(place, 1)[0];
      if (twin?.contains(node)) twin = null;
      // A refusal is not in the fresh page, and stays until the form is sent again.
      if (twin?.matches?.("[data-keep], form:has(.field-error)")) return twin;
      twin ??= document.importNode(child);
      patch(twin, child, twins);
      return twin;
    });
    const kept = new Set(wanted);
    for (const child of [...node.childNodes]) if (!kept.has(child)) child.remove();
    let next = node.firstChild;
    for (const child of wanted) {
      if (child === next) next = next.nextSibling;
      else node.insertBefore(child, next);
    }
  }

  function show(fresh) {
    // An element that has to move loses its focus and its scrolling.
    const focused = document.activeElement;
    const panes = [...content.querySelectorAll(".scroll, pre, textarea")];
    const offsets = panes.map((pane) => [pane.scrollLeft, pane.scrollTop]);
    patch(content, fresh, pairUp(fresh));
    panes.forEach((pane, n) => pane.scrollTo(...offsets[n]));
    if (document.activeElement !== focused) focused.focus({ preventScroll: true });
    content.dispatchEvent(new Event("refreshed", { bubbles: true }));
  }

  const busy = () => document.hidden || !getSelection().isCollapsed;
  let tag = null;
  let last = null;
  while (content?.hasAttribute("data-live")) {
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    if (busy()) continue;
    // A server that is restarting gets asked again. One with nothing new answers 304.
    const headers = { "If-None-Match": tag ?? '"none"' };
    const reply = await fetch(location.href, { headers, cache: "no-store" }).catch(() => null);
    const html = reply?.ok && !reply.redirected && (await reply.text().catch(() => null));
    if (!html || busy()) continue;
    tag = reply.headers.get("ETag");
    const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("content");
    if (fresh && html !== last) show(fresh);
    last = html;
  }
})();
