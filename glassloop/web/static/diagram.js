// Marks the SVG that streamlit-mermaid drew in its frame. Nothing is ever redrawn.

const SIGNS = { idle: "", active: "\u25B6\uFE0E", done: "\u2713", paused: "\u275A\u275A", failed: "\u2715" };
const PANE = '[class*="st-key-diagram-"]';
const diagrams = new Map(); // the newest marks, by the diagram's name

function markDiagrams() {
  for (const frame of document.querySelectorAll(`${PANE} iframe`)) {
    const page = frame.contentDocument;
    const root = page?.getElementById("root");
    if (!root) continue;
    if (!page.prepared) prepare(frame, page, root);
    page.documentElement.style.colorScheme = document.documentElement.style.colorScheme;
    const svg = root.querySelector("svg");
    const marks = diagrams.get(frame.closest(PANE).className.match(/st-key-diagram-(\S+)/)[1]);
    if (!svg || !marks || svg.marked === marks) continue;
    svg.marked = marks;
    svg.viewport ??= new Viewport(svg);
    applyMarks(svg, marks);
  }
}

function prepare(frame, page, root) {
  page.prepared = true;
  frame.title = "The agent's graph";
  page.head.append(Object.assign(page.createElement("style"), { textContent: FRAME_STYLE }));

  // Mermaid downloads more code for its first drawing, and a second one that starts meanwhile garbles both.
  // A listener could not hold it back: on a window, the frame's own listener may come first, even if ours captures.
  let held = null;
  const isDrawing = () => root.firstChild && !root.querySelector("svg");
  const { prototype } = page.defaultView.EventTarget;
  const dispatch = prototype.dispatchEvent;
  prototype.dispatchEvent = function (event) {
    if (event.type === "streamlit:render") {
      held = isDrawing() ? () => this.dispatchEvent(event) : null;
      if (held) return true;
    }
    return dispatch.call(this, event);
  };

  new MutationObserver((changes) => {
    if (!changes.some((change) => change.target.tagName === "DIV")) return; // those are our marks
    held?.();
    markDiagrams();
  }).observe(root, { childList: true, subtree: true });
}

function applyMarks(svg, marks) {
  svg.setAttribute("role", "group");
  for (const element of svg.querySelectorAll("g.node, g.cluster")) {
    const node = marks.nodes[element.id.match(/n[0-9a-f]{8}/)?.[0]];
    if (!node) continue; // Mermaid is about to draw another graph
    const first = !element.dataset.node;
    if (first) furnish(svg, element, node, marks.clickable);
    const runsBefore = svg.turn === marks.turn ? element.runs : 0;
    const finished = node.state === "done" && (element.dataset.state === "active" || node.runs > runsBefore);
    if (finished && !first && !node.terminal) glow(element);
    element.runs = node.runs;
    const look = JSON.stringify([node, marks.turn]);
    if (element.look === look) continue;
    element.look = look;
    Object.assign(element.dataset, { node: node.name, state: node.state });
    for (const flag of ["terminal", "chosen", "breakpoint"]) element.toggleAttribute(`data-${flag}`, node[flag]);
    element.setAttribute("aria-label", `${node.name}: ${node.state}${node.breakpoint ? ", breakpoint" : ""}`);
    if (!node.terminal) element.querySelector(":scope > .sign text").textContent = sign(node);
    if (node.state === "active" || node.state === "paused" || node.chosen) svg.viewport.reveal(element);
  }
  for (const edge of svg.querySelectorAll("path.flowchart-link")) {
    edge.dataset.edge = marks.edges[edge.id.match(/n[0-9a-f]{8}-n[0-9a-f]{8}/)?.[0]] ?? "idle";
  }
  svg.turn = marks.turn;
}

function sign(node) {
  return node.count > 1 && node.state !== "failed" ? `${node.state === "done" ? "\u00D7" : ""}${node.count}` : SIGNS[node.state];
}

// So that the eye can follow a node that took a few milliseconds.
function glow(element) {
  element.setAttribute("data-glow", "");
  clearTimeout(element.glowing);
  element.glowing = setTimeout(() => element.removeAttribute("data-glow"), 600);
}

function furnish(svg, element, node, clickable) {
  element.setAttribute("role", "img");
  if (node.terminal) return;
  const { x, y, width, height } = (element.matches(".cluster") ? element.querySelector(":scope > rect") : element).getBBox();
  // Mermaid puts a subgraph's title inside its box, where the first node is. On the border there is room.
  const title = element.querySelector(":scope > .cluster-label");
  title?.setAttribute("transform", `translate(${x + 14} ${y - title.getBBox().height * 0.4}) scale(0.8)`);
  const corner = (name, left, top, title = "") =>
    element.insertAdjacentHTML(
      "beforeend",
      `<g class="${name}" transform="translate(${left} ${top})"><title>${title}</title><circle r="10"/><text/></g>`,
    );
  corner("sign", x + width, y);
  if (!clickable) return;
  corner("breakpoint", x, y, "Set or clear a breakpoint");
  if (node.subgraph) {
    corner("fold", x + width, y + height, "Fold or unfold this subgraph");
    element.querySelector(":scope > .fold text").textContent = element.matches(".cluster") ? "\u2212" : "+";
  }
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", "0");
  element.addEventListener("click", ({ target }) => {
    const action = target.closest(".breakpoint") ? "breakpoint" : target.closest(".fold") ? "fold" : "node";
    if (!(svg.viewport.dragged > 4)) window.glassloopReport(action, node.name);
  });
  element.addEventListener("keydown", ({ key }) => {
    const action = { Enter: "node", " ": "node", b: "breakpoint", f: "fold" }[key];
    if (action) window.glassloopReport(action, node.name);
  });
  element.addEventListener("focus", () => svg.viewport.reveal(element));
}

function useDiagramTool(button) {
  const pane = button.closest(PANE) ?? document.querySelector(PANE);
  const svg = pane?.querySelector("iframe").contentDocument.querySelector("#root svg");
  const tools = {
    "zoom-in": () => svg.viewport.zoomBy(1.5),
    "zoom-out": () => svg.viewport.zoomBy(1 / 1.5),
    fit: () => svg.viewport.fit(),
    save: () => saveSvg(svg),
  };
  if (svg?.viewport) tools[button.dataset.diagram]();
}

function saveSvg(svg) {
  const copy = svg.cloneNode(true);
  const { x, y, width, height } = svg.viewport.whole;
  copy.querySelectorAll(".sign, .breakpoint, .fold").forEach((mark) => mark.remove());
  copy.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "graph.svg" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 1000);
}
