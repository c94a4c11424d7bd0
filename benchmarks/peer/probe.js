// Notes, on the machine's clock, when Enter or a click came, and when each thing that is timed was painted.
if (window === top) {
  const now = () => (performance.timeOrigin + performance.now()) / 1000;
  const afterPaint = (note) =>
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => note(now());
      port2.postMessage(0);
    });
  const probe = (window.probe = { painted: {}, lit: [], blank: 0, pressed: 0, wanted: "" });
  const seen = new Set();

  addEventListener("keydown", ({ key }) => key === "Enter" && (probe.pressed = now()), true);
  addEventListener("click", () => (probe.pressed = now()), true);

  new MutationObserver((changes) => {
    for (const { target } of changes) {
      for (const word of target.textContent.match(/w(\d+|[a-z]+_\d+_\d+)x/g) ?? []) {
        if (!seen.has(word)) afterPaint((time) => (probe.painted[word] = time));
        seen.add(word);
      }
    }
    if (probe.wanted && document.querySelector(probe.wanted)) {
      probe.wanted = "";
      afterPaint((time) => (probe.found = time));
    }
  }).observe(document, { childList: true, subtree: true, characterData: true });

  const noteOnce = (name, isThere) => {
    const timer = setInterval(() => isThere() && (clearInterval(timer), afterPaint((time) => (probe[name] = time))), 20);
  };
  noteOnce("usable", () => document.querySelector('[data-testid="stChatInputTextArea"], #chat-input'));
  // Chainlit has no diagram to wait for.
  noteOnce("drawn", () => document.querySelector("#chat-input") ?? document.querySelector("iframe")?.contentDocument?.querySelector("g.node"));

  probe.watchDiagram = () => {
    probe.watchedSince = now();
    const frame = document.querySelector("iframe").contentDocument;
    // A node that runs again at once is never seen to go out, so a new run shows by its count.
    let last = "";
    new MutationObserver(() => {
      const node = frame.querySelector('[data-node="agent"][data-state="active"]');
      const run = node && `${node.ownerSVGElement.turn} ${node.runs}`;
      if (run && run !== last) afterPaint((time) => probe.lit.push(time));
      last = run ?? last;
    }).observe(frame, { subtree: true, attributeFilter: ["data-state"] });
    const look = () => {
      probe.blank += !document.querySelector("iframe")?.contentDocument?.querySelector("[data-node]");
      requestAnimationFrame(look);
    };
    look();
  };
}
