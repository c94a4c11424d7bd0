// Fits a diagram to its frame, and zooms and pans it by moving the SVG's viewBox.

const LARGEST_FIT = 1.25;
const MARGIN = 18;
// A graph of many nodes that would fit only below this scale opens at a scale that can be read.
const MANY_NODES = 15;
const TOO_SMALL = 0.4;
const READABLE = 0.8;

class Viewport {
  constructor(svg) {
    this.svg = svg;
    this.window = svg.ownerDocument.defaultView;
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.whole = { x, y, width, height };
    this.untouched = svg.querySelectorAll("g.node").length >= MANY_NODES;
    this.open();
    this.window.onresize = () => (this.untouched ? this.open() : this.draw());
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    svg.addEventListener("pointerdown", () => (this.dragged = 0));
    svg.addEventListener("pointermove", (event) => this.drag(event));
  }

  get scale() {
    const { innerWidth, innerHeight } = this.window;
    const across = (innerWidth - MARGIN) / this.whole.width;
    return this.zoom * Math.max(0.01, Math.min(across, (innerHeight - MARGIN) / this.whole.height, LARGEST_FIT));
  }

  get wasDragged() {
    return this.dragged > 4;
  }

  // The frame may get its size late, so this is done again at each resize, until the user moves the view.
  open() {
    this.showWhole();
    const first = this.followed ?? this.svg.querySelector("g.node");
    if (this.untouched && this.scale < TOO_SMALL) this.zoomTo(first);
  }

  fit() {
    this.untouched = false;
    this.showWhole();
  }

  goTo(node) {
    this.untouched = false;
    this.zoomTo(node);
  }

  zoomTo(node) {
    this.centre(node);
    this.zoom *= Math.max(1, READABLE / this.scale);
    this.draw();
  }

  showWhole() {
    this.zoom = 1;
    this.x = this.whole.x + this.whole.width / 2;
    this.y = this.whole.y + this.whole.height / 2;
    this.draw();
  }

  zoomBy(factor) {
    this.untouched = false;
    this.zoom = Math.min(this.zoom * factor, (3 * this.zoom) / this.scale);
    this.zoom <= 1 ? this.fit() : this.draw();
  }

  wheel(event) {
    if (this.zoom === 1 && !event.ctrlKey && !event.metaKey) return; // leave the wheel to the page
    event.preventDefault();
    const before = this.scale;
    this.zoomBy(Math.exp(-event.deltaY / 400));
    const shift = this.zoom === 1 ? 0 : 1 / before - 1 / this.scale;
    this.x += (event.clientX - this.window.innerWidth / 2) * shift;
    this.y += (event.clientY - this.window.innerHeight / 2) * shift;
    this.draw();
  }

  drag(event) {
    if (!event.buttons || this.zoom === 1) return;
    this.untouched = false;
    this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    this.x -= event.movementX / this.scale;
    this.y -= event.movementY / this.scale;
    this.draw();
  }

  reveal(node) {
    this.followed = node;
    if (this.zoom === 1) return; // before anything is measured, which would lay the page out
    const box = node.getBoundingClientRect();
    const { innerWidth, innerHeight } = this.window;
    if (box.left > 0 && box.top > 0 && box.right < innerWidth && box.bottom < innerHeight) return;
    this.centre(node);
    this.draw();
  }

  centre(node) {
    const box = node.getBoundingClientRect();
    this.x += (box.left + box.width / 2 - this.window.innerWidth / 2) / this.scale;
    this.y += (box.top + box.height / 2 - this.window.innerHeight / 2) / this.scale;
  }

  draw() {
    const [width, height] = [this.window.innerWidth / this.scale, this.window.innerHeight / this.scale];
    this.x = keptInside(this.x, width, this.whole.x, this.whole.width);
    this.y = keptInside(this.y, height, this.whole.y, this.whole.height);
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
    this.svg.toggleAttribute("data-zoomed", this.zoom > 1);
  }
}

// Along one axis: the centre of a view of this size, moved so that the view does not leave the graph.
function keptInside(centre, size, start, length) {
  const slack = length > size ? (length - size) / 2 + 3 * MARGIN : 0;
  const middle = start + length / 2;
  return Math.min(Math.max(centre, middle - slack), middle + slack);
}
