// The component's entry: it reports clicks on our own HTML to Python, and applies what Python pushes.

const FORM = '[class*="st-key-draft-"]';

export default function ({ data: { json }, setTriggerValue, setStateValue }) {
  const data = JSON.parse(json);
  const { socket, composer, screens } = (window.glassloop ??= start());
  window.glassloopReport = (action, value) => {
    composer.done++; // a click in a diagram's frame is not heard otherwise
    if (!(data.bySocket.includes(action) && socket.send(action, value))) setTriggerValue("click", { action, value });
  };
  window.glassloopRedraw = () => setTriggerValue("redraw", true);
  screens.shown = data.screen;
  socket.use(data.connection);
  composer.use(data.composer, (count) => setStateValue("done", count));
}

function start() {
  const socket = new LiveSocket((patch) => apply(patch), () => window.glassloopRedraw(), () => composer.answer());
  const composer = new Composer(socket);
  keepOneEntryForEachAction(() => composer.done);

  let pressed = null;
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-action], button[data-diagram], button[data-copy]");
    if (button?.dataset.diagram) return useDiagramTool(button);
    if (button?.dataset.copy !== undefined) return copy(button);
    pressed = button;
    if (button) window.glassloopReport(button.dataset.action, JSON.parse(button.dataset.value));
  });

  // The first click of a double click may bring up the next card in the same place, which the second must not answer.
  const ONCE = `[class*="st-key-card-"] button, ${FORM} button, [data-action="ask"], [data-action="retry"], [data-action="regenerate"]`;
  window.addEventListener("click", (event) => event.detail > 1 && event.target.closest(ONCE) && event.stopPropagation(), true);

  // Enter in a field of one line, or Ctrl and Enter in a longer one, submits its form once the field has reported its text.
  window.addEventListener("keydown", ({ key, target, ctrlKey, metaKey, isComposing }) => {
    const submits = target.matches('input:is([type="text"], [type="password"]):not([role="combobox"])') || ctrlKey || metaKey;
    const button = key === "Enter" && submits && !isComposing && target.closest(FORM)?.querySelector('button[kind="primary"]');
    if (button) setTimeout(() => button.click());
  }, true);

  // On a phone the sidebar lies over the chat, so choosing a chat closes it.
  document.addEventListener("click", ({ target }) => {
    const sidebar = target.closest('[data-action="open"], .st-key-new-chat button')?.closest('[data-testid="stSidebar"]');
    if (sidebar && innerWidth < 768) sidebar.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
  });

  // Streamlit replaces the HTML of `st.html` whole, which would drop the keyboard's place in it.
  const refocus = () => {
    if (!pressed || pressed.isConnected) return;
    const twins = [...document.querySelectorAll(`[data-action="${pressed.dataset.action}"]`)];
    const twin = twins.find((other) => other.dataset.value === pressed.dataset.value);
    if (document.activeElement === document.body) twin?.focus({ preventScroll: true });
    pressed = twin;
  };

  let shown = null;
  const scrollToNewView = () => {
    const marker = document.querySelector("[data-view]");
    const pane = marker?.closest(".st-key-transcript, .st-key-inspector")?.parentElement;
    if (pane && marker.dataset.view !== shown) {
      pane.scrollTop = 0;
      if (shown !== null) pane.scrollIntoView({ block: "nearest" });
    }
    shown = marker?.dataset.view ?? shown;
  };

  // Menus and diagrams are outside the element that carries Streamlit's theme.
  const app = document.querySelector(".stApp");
  const followTheme = () => {
    document.documentElement.style.colorScheme = getComputedStyle(app).colorScheme;
    refresh();
  };

  const refresh = () => {
    fillNewRegions();
    markDiagrams();
    refocus();
    composer.keepText();
    composer.takeReturned();
    scrollToNewView();
    observer.takeRecords(); // those changes were our own
  };
  const observer = new MutationObserver(refresh);
  observer.observe(document.body, { childList: true, subtree: true });
  new MutationObserver(followTheme).observe(app, { attributeFilter: ["class"] });
  document.addEventListener("load", refresh, true); // a diagram's frame
  followTheme();

  // A click's own effect outdates the screen that the click's run is about to replace. That needs no second run.
  const screens = { shown: 0, outdated: 0 };
  const redrawIfOutdated = () => {
    if (!screens.outdated || app.dataset.testScriptState === "running") return;
    if (screens.outdated >= screens.shown) window.glassloopRedraw();
    screens.outdated = 0;
  };
  new MutationObserver(redrawIfOutdated).observe(app, { attributeFilter: ["data-test-script-state"] });

  const apply = (patch) => {
    for (const [name, marks] of Object.entries(patch.marks ?? {})) diagrams.set(name, marks);
    for (const [name, changes] of Object.entries(patch.regions ?? {})) patchRegion(name, changes);
    refresh();
    if (patch.answer) composer.answer(patch.answer);
    screens.outdated = patch.redraw ?? screens.outdated;
    redrawIfOutdated();
  };
  return { socket, composer, screens };
}

// A button copies its own `data-copy`, or else the code block that it stands on.
async function copy(button) {
  const text = button.dataset.copy || button.parentElement.querySelector("pre").textContent;
  if (navigator.clipboard) await navigator.clipboard.writeText(text);
  else {
    // Over plain http from another machine, browsers offer only the older way.
    document.addEventListener("copy", (event) => (event.clipboardData.setData("text/plain", text), event.preventDefault()), { once: true });
    document.execCommand("copy");
  }
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}
