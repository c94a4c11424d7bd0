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
  if (marks.map) svg.dataset.map = marks.map;
  const inFocus = [];
  for (const element of svg.querySelectorAll("g.node, g.cluster")) {
    const node = marks.nodes[element.id.match(/n[0-9a-f]{8}/)?.[0]];
    if (!node) continue; // Mermaid is about to draw another graph
    const first = !element.dataset.node;
    if (first) furnish(svg, element, node, marks);
    const runsBefore = svg.turn === marks.turn ? element.runs : 0;
    const finished = node.state === "done" && (element.dataset.state === "active" || node.runs > runsBefore);
    if (finished && !first && !node.terminal) glow(element);
    element.runs = node.runs;
    const look = JSON.stringify([node, marks.turn]);
    if (element.look === look) continue;
    element.look = look;
    Object.assign(element.dataset, { node: node.name, state: node.state });
    for (const flag of ["terminal", "chosen", "breakpoint", "findings"]) element.toggleAttribute(`data-${flag}`, !!node[flag]);
    const about = [node.about ?? node.state, node.breakpoint && "breakpoint", node.findings].filter(Boolean).join(", ");
    element.setAttribute("aria-label", `${node.name}: ${about}`);
    if (marks.map) element.style.setProperty("--heat", node.heat);
    if (!node.terminal) writeSigns(element, node);
    if (["active", "paused", "failed"].includes(node.state) || node.chosen || node.hottest) inFocus.push([element, node]);
  }
  const [focus] = inFocus.find(([, node]) => node.chosen) ?? inFocus.at(-1) ?? [];
  if (focus) svg.viewport.reveal(focus);
  for (const edge of svg.querySelectorAll("path.flowchart-link")) {
    const mark = marks.edges[edge.id.match(/n[0-9a-f]{8}-n[0-9a-f]{8}/)?.[0]];
    if (marks.map) markTraffic(svg, edge, mark);
    else edge.dataset.edge = mark ?? "idle";
  }
  svg.turn = marks.turn;
}

function writeSigns(element, node) {
  const text = node.figure ?? sign(node);
  const width = Math.max(24, 7.5 * text.length + 11); // estimated, since measuring would lay the page out
  const pill = element.querySelector(":scope > .sign");
  pill.toggleAttribute("data-empty", !text);
  pill.querySelector("text").textContent = text;
  pill.querySelector("title").textContent = node.about ?? "";
  pill.querySelector("rect").setAttribute("x", -width / 2);
  pill.querySelector("rect").setAttribute("width", width);
  element.querySelector(":scope > .finding title").textContent = node.findings ?? "";
}

function sign(node) {
  if (node.count <= 1 || node.state === "failed") return SIGNS[node.state];
  return `${node.state === "done" ? "\u00D7" : ""}${node.count}`;
}

// On a map of many runs. An edge is too thin to click, so a wide and unseen copy of it takes the clicks.
function markTraffic(svg, edge, mark) {
  if (!mark) return;
  if (!edge.target) {
    // Mermaid gives a label no id, but writes the labels in the order of the edges.
    const [edges, labels] = [edge.parentElement, edge.parentElement.parentElement.querySelector(":scope > .edgeLabels")];
    const label = labels.children[[...edges.children].indexOf(edge)];
    label.innerHTML = '<text class="count"/>';
    edge.count = label.firstChild;
    edge.style.setProperty("--length", `${edge.getTotalLength()}px`);
    edges.insertAdjacentHTML("beforeend", '<path class="edge-target" role="button" tabindex="0"><title></title></path>');
    edge.target = edges.lastElementChild;
    edge.target.setAttribute("d", edge.getAttribute("d"));
    const choose = () => window.glassloopReport("edge", edge.target.dataset.edgeName);
    edge.target.addEventListener("click", () => svg.viewport.wasDragged || choose());
    edge.target.addEventListener("keydown", ({ key }) => key === "Enter" && choose());
  }
  edge.dataset.edge = mark.chosen ? "chosen" : mark.share ? "traffic" : "unused";
  edge.style.setProperty("--share", mark.share);
  edge.count.textContent = mark.figure;
  edge.target.dataset.edgeName = mark.name;
  edge.target.firstChild.textContent = `${mark.name}: ${mark.about}`;
}

// So that the eye can follow a node that took a few milliseconds.
function glow(element) {
  element.setAttribute("data-glow", "");
  clearTimeout(element.glowing);
  element.glowing = setTimeout(() => element.removeAttribute("data-glow"), 600);
}

function furnish(svg, element, node, { clickable, map }) {
  element.setAttribute("role", "img");
  if (node.terminal) return;
  const { x, y, width, height } = (element.matches(".cluster") ? element.querySelector(":scope > rect") : element).getBBox();
  // Mermaid puts a subgraph's title inside its box, where the first node is. On the border there is room.
  const title = element.querySelector(":scope > .cluster-label");
  title?.setAttribute("transform", `translate(${x + 14} ${y - title.getBBox().height * 0.4}) scale(0.8)`);
  const corner = (name, left, top, title = "", inside = '<circle r="10"/><text/>') =>
    element.insertAdjacentHTML("beforeend", `<g class="${name}" transform="translate(${left} ${top})"><title>${title}</title>${inside}</g>`);
  corner("sign", x + width - (map ? 14 : 0), y - (map ? 4 : 0), "", '<rect y="-12" height="24" rx="12"/><text/>');
  corner("finding", x, y + height, "", '<circle r="11"/><text>!</text>');
  if (!clickable) return;
  if (!map) corner("breakpoint", x, y, "Set or clear a breakpoint");
  if (node.subgraph) {
    corner("fold", x + width, y + height, "Fold or unfold this subgraph");
    element.querySelector(":scope > .fold text").textContent = element.matches(".cluster") ? "\u2212" : "+";
  }
  element.setAttribute("role", "button");
  element.setAttribute("tabindex", "0");
  element.addEventListener("click", ({ target }) => {
    const action = target.closest(".breakpoint") ? "breakpoint" : target.closest(".fold") ? "fold" : "node";
    if (!svg.viewport.wasDragged) window.glassloopReport(action, node.name);
  });
  element.addEventListener("keydown", ({ key }) => {
    const action = { Enter: "node", " ": "node", b: "breakpoint", f: "fold" }[key];
    if (action) window.glassloopReport(action, node.name);
  });
  element.addEventListener("focus", () => svg.viewport.reveal(element));
}

function drawingNear(control) {
  const pane = control.closest(PANE) ?? document.querySelector(PANE);
  return pane?.querySelector("iframe").contentDocument.querySelector("#root svg");
}

// Typing brings the best match into view, and Enter chooses it.
function findNode({ target, key }) {
  const svg = target.matches?.("[data-find-node]") && drawingNear(target);
  if (!svg?.viewport) return;
  const typed = target.value.trim().toLowerCase();
  const nodes = typed ? [...svg.querySelectorAll("[data-node]:not([data-terminal])")] : [];
  const name = (node) => node.dataset.node.toLowerCase();
  const found = nodes.find((node) => name(node) === typed) ?? nodes.find((node) => name(node).includes(typed));
  svg.querySelector("[data-found]")?.removeAttribute("data-found");
  target.setAttribute("aria-invalid", !!typed && !found);
  if (!found) return;
  found.setAttribute("data-found", "");
  svg.viewport.goTo(found);
  if (key === "Enter" && found.role === "button") window.glassloopReport("node", found.dataset.node);
}

if (!document.findsNodes) {
  document.findsNodes = true;
  document.addEventListener("input", findNode);
  document.addEventListener("keydown", (event) => event.key === "Enter" && findNode(event));
}

function useDiagramTool(button) {
  const svg = drawingNear(button);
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
  copy.querySelectorAll(".sign, .finding, .breakpoint, .fold").forEach((mark) => mark.remove());
  copy.setAttribute("viewBox", `${x} ${y} ${width} ${height}`);
  const file = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "graph.svg" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 1000);
}
