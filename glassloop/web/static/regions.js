// Keeps each live region's elements, and applies the patches of live/patches.py. Python has escaped all the HTML.

const regions = new Map(); // by name: { keys, elements }

function patchRegion(name, { keep, then, html }) {
  const region = regions.get(name) ?? { keys: [], elements: new Map() };
  regions.set(name, region);
  const staying = new Set(then);
  for (const key of region.keys.splice(keep, Infinity).filter((key) => !staying.has(key))) {
    region.elements.get(key).remove();
    region.elements.delete(key);
  }
  region.keys = region.keys.concat(then);
  for (const [key, source] of html) {
    const [old, wanted] = [region.elements.get(key), parse(source)];
    region.elements.set(key, old ? morph(old, wanted) : wanted);
  }
  fill(document.querySelector(`[data-live="${name}"]`), region);
}

// Streamlit makes a region's element anew when it moves, and that one is empty.
function fillNewRegions() {
  for (const place of document.querySelectorAll("[data-live]:empty")) fill(place, regions.get(place.dataset.live));
}

function fill(place, region) {
  if (!place || !region) return;
  let next = place.firstChild;
  for (const key of region.keys) {
    const element = region.elements.get(key);
    if (element === next) next = next.nextSibling;
    else place.insertBefore(element, next);
  }
}

function parse(source) {
  const template = Object.assign(document.createElement("template"), { innerHTML: source });
  for (const fold of template.content.querySelectorAll("details")) fold.sentOpen = fold.open;
  return template.content.firstElementChild;
}

// Changes only what differs, so that focus, selection, scrolling and opened folds all survive.
function morph(node, wanted) {
  if (node.nodeName !== wanted.nodeName) {
    node.replaceWith(wanted);
    return wanted;
  }
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (!wanted.data.startsWith(node.data)) node.data = wanted.data;
    else if (wanted.length > node.length) node.appendData(wanted.data.slice(node.length));
    return node;
  }
  if (node.nodeName === "DETAILS") {
    if (node.sentOpen === wanted.sentOpen) wanted.open = node.open;
    node.sentOpen = wanted.sentOpen;
  }
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  const [has, children] = [[...node.childNodes], [...wanted.childNodes]];
  children.forEach((child, place) => (has[place] ? morph(has[place], child) : node.append(child)));
  has.slice(children.length).forEach((child) => child.remove());
  return node;
}
