// Reports clicks on our own HTML to Python, and keeps each diagram marked.

export default function ({ setTriggerValue }) {
  const started = window.glassloopReport;
  window.glassloopReport = (action, value) => setTriggerValue("click", { action, value });
  if (!started) start();
}

function start() {
  let pressed = null;
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-action], button[data-diagram]");
    if (button?.dataset.diagram) return useDiagramTool(button);
    pressed = button;
    if (button) window.glassloopReport(button.dataset.action, JSON.parse(button.dataset.value));
  });

  // Another tab may have moved the conversation on.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && document.querySelector(".st-key-stage")) window.glassloopReport("look again", "");
  });

  // Streamlit replaces our HTML whole, which would drop the keyboard's place in it.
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
    document.querySelectorAll(".gl-marks").forEach(markDiagram);
    document.body.classList.toggle("gl-has-settled", !!document.querySelector('[data-stale="false"] .gl-settled'));
    refocus();
    scrollToNewView();
  };
  new MutationObserver(refresh).observe(document.body, { childList: true, subtree: true, attributeFilter: ["data-stale"] });
  new MutationObserver(followTheme).observe(app, { attributeFilter: ["class"] });
  document.addEventListener("load", refresh, true); // a diagram's frame
  followTheme();
}
