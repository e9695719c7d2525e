// pane.js: a canvas that shows the visible part of a box that scrolls.

const LONGEST_PANE = 8e6; // Browsers cut an element off not far above this.
const FONT = "12px system-ui, sans-serif";

class Pane {
  constructor(id) {
    this.box = document.getElementById(id);
    this.canvas = this.box.firstElementChild;
    this.pen = this.canvas.getContext("2d");
  }

  // Clears it, and works out which part of `length` pixels has been scrolled to.
  begin(length, colours) {
    const { box, canvas, pen } = this;
    this.height = box.clientHeight;
    const [width, scale] = [box.clientWidth, devicePixelRatio];
    canvas.style.cssText = `width: ${width}px; height: ${this.height}px`;
    [canvas.width, canvas.height] = [width * scale, this.height * scale];
    const hidden = Math.max(0, length - this.height);
    const scrollable = Math.min(hidden, LONGEST_PANE);
    box.lastElementChild.style.height = `${scrollable}px`;
    this.top = scrollable && Math.round((box.scrollTop * hidden) / scrollable);
    pen.scale(scale, scale);
    pen.font = FONT;
    pen.textBaseline = "middle";
    this.colours = colours;
  }

  fill(colour, x, y, width, height) {
    this.pen.fillStyle = this.colours[colour];
    this.pen.fillRect(x, y, width, height);
  }

  // Cuts the text short to fit.
  write(colour, text, x, y, room) {
    const fits = (part) => this.pen.measureText(part).width <= room;
    if (!fits(text)) {
      const cut = firstWhere(text.length, (size) => !fits(`${text.slice(0, size + 1)}…`));
      if (cut < 2) return;
      text = `${text.slice(0, cut)}…`;
    }
    this.pen.fillStyle = this.colours[colour];
    this.pen.fillText(text, x, y);
  }

  stroke(colour, width, dashes, trace) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: this.colours[colour], lineWidth: width });
    pen.setLineDash(dashes);
    pen.beginPath();
    trace(pen);
    pen.stroke();
  }
}
