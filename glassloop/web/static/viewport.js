// Fits a diagram to its frame, and zooms and pans it by moving the SVG's viewBox.

const LARGEST_FIT = 1.25;
const MARGIN = 18;

class Viewport {
  constructor(svg) {
    this.svg = svg;
    this.window = svg.ownerDocument.defaultView;
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.whole = { x, y, width, height };
    this.fit();
    this.window.onresize = () => this.draw();
    svg.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    svg.addEventListener("pointerdown", () => (this.dragged = 0));
    svg.addEventListener("pointermove", (event) => this.drag(event));
  }

  get scale() {
    const { innerWidth, innerHeight } = this.window;
    const across = (innerWidth - MARGIN) / this.whole.width;
    return this.zoom * Math.max(0.01, Math.min(across, (innerHeight - MARGIN) / this.whole.height, LARGEST_FIT));
  }

  fit() {
    this.zoom = 1;
    this.x = this.whole.x + this.whole.width / 2;
    this.y = this.whole.y + this.whole.height / 2;
    this.draw();
  }

  zoomBy(factor) {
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
    this.dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
    this.x -= event.movementX / this.scale;
    this.y -= event.movementY / this.scale;
    this.draw();
  }

  reveal(node) {
    if (this.zoom === 1) return; // before anything is measured, which would lay the page out
    const box = node.getBoundingClientRect();
    const { innerWidth, innerHeight } = this.window;
    if (box.left > 0 && box.top > 0 && box.right < innerWidth && box.bottom < innerHeight) return;
    this.x += (box.left + box.width / 2 - innerWidth / 2) / this.scale;
    this.y += (box.top + box.height / 2 - innerHeight / 2) / this.scale;
    this.draw();
  }

  draw() {
    const [width, height] = [this.window.innerWidth / this.scale, this.window.innerHeight / this.scale];
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
    this.svg.toggleAttribute("data-zoomed", this.zoom > 1);
  }
}
