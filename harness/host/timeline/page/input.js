// input.js: turns the mouse, touch and keys into changes of the picture, and starts the page.

const FEWEST_CELLS = 4;
const OPENING_CELLS = 30; // A longer run opens at its finding.

class Page {
  constructor(run) {
    this.run = run;
    this.picture = new Picture(run);
    showHeading(run);
    showCounts(run, this.picture.shown);
    this.chooseFinding(run.findings[0]);
    this.picture.draw();
    this.listen();
  }

  redraw() {
    this.frameRequest ??= requestAnimationFrame(() => {
      this.frameRequest = null;
      this.picture.draw();
    });
  }

  look(from, span) {
    const whole = this.run.endSeq;
    span = Math.min(whole, Math.max(span, FEWEST_CELLS));
    this.picture.from = Math.max(1, Math.min(from, whole + 1 - span));
    this.picture.to = this.picture.from + span;
    this.redraw();
  }

  get span() {
    return this.picture.to - this.picture.from;
  }

  // The place `about` stays where it is on the screen.
  zoom(factor, about = this.picture.from + this.span / 2) {
    factor = Math.max(factor, FEWEST_CELLS / this.span);
    this.look(about - (about - this.picture.from) * factor, this.span * factor);
  }

  reveal(at, lane) {
    const { from, to, lanes, threads } = this.picture;
    if (at < from || at > to) this.look(at - this.span / 2, this.span);
    const { top, bottom } = lanes[lane];
    if (top < threads.top || bottom > threads.top + threads.height) threads.box.scrollTop = top;
    this.redraw();
  }

  chooseFinding(finding) {
    Object.assign(this.picture, { finding, selected: -1, selectedTurn: -1 });
    showHint();
    showFindings(this.run, finding, {
      chooseFinding: (other) => this.chooseFinding(other),
      chooseSite: (site) => this.chooseSite(site),
    });
    // An object may have been made long before anything went wrong with it.
    const placed = finding?.sites.filter(isPlaced) ?? [];
    const atFault = placed.filter((site) => site.role !== "made");
    const places = (atFault.length ? atFault : placed).map((site) => site.at);
    this.listTurns(places.length ? Math.max(...places) : this.run.endSeq);
    this.picture.threads.box.scrollTop = 0;
    // Growth shows in the plot of the whole run.
    const whole = !places.length || finding.kind === "growth" || this.run.endSeq <= OPENING_CELLS;
    if (whole) return this.look(1, Infinity);
    const [first, last] = [Math.min(...places), Math.max(...places)];
    const margin = (last - first) / 10 + 6;
    this.look(first - margin, last - first + 2 * margin);
  }

  listTurns(around) {
    showSchedule(this.run, this.picture.finding, around, {
      chooseTurn: (turn) => this.chooseTurn(turn),
      chooseSite: (site) => this.chooseSite(site),
    });
  }

  chooseTurn(turn) {
    const at = this.run.turns.seq[turn] + 0.5;
    this.choose({ turn });
    if (this.span > OPENING_CELLS) this.look(at - 8, 16);
    this.reveal(at, this.run.turns.lane[turn]);
  }

  // Shows that frame, or the next one that has a cell.
  goToFrame(frame) {
    const { frames, endSeq } = this.run;
    const row = firstWhere(frames.count, (i) => frames.number[i] >= frame);
    const from = frames.seq[row] ?? endSeq;
    this.frame = frames.number[row];
    this.look(from - 1, Math.max((frames.seq[row + 1] ?? endSeq) - from + 2, 16));
    this.frameView = this.picture.from;
    this.listTurns(from);
  }

  stepFrame(direction) {
    const { frames } = this.run;
    // Near the run's end, several frames have the same view.
    const isThere = this.frameView === this.picture.from && this.frame !== undefined;
    const frame = isThere ? this.frame : this.run.frameAt(this.picture.from + 1);
    const row = firstWhere(frames.count, (i) => frames.number[i] >= frame) + direction;
    if (row >= 0 && row < frames.count) this.goToFrame(frames.number[row]);
  }

  chooseSite(site) {
    this.picture.selected = this.picture.selectedTurn = -1;
    showSite(this.run, site);
    if (!isPlaced(site)) return this.redraw();
    if (this.span > OPENING_CELLS) this.look(site.at - 8, 16);
    this.reveal(site.at, site.lane);
  }

  choose({ site, event, turn, life, tally }) {
    const filterBy = (name) => this.filter((byId("filter").value = name));
    this.picture.selected = event ?? -1;
    this.picture.selectedTurn = turn ?? -1;
    if (site) showSite(this.run, site);
    else if (turn !== undefined) showTurn(this.run, turn);
    else if (event !== undefined) showEvent(this.run, event, filterBy);
    else if (life) showLife(this.run, life, filterBy);
    else if (tally) showTally(tally);
    else showHint();
    this.redraw();
  }

  filter(text) {
    this.picture.shown = this.run.filter(text);
    this.picture.objects.box.scrollTop = 0;
    showCounts(this.run, this.picture.shown);
    const { indices } = this.picture.shown;
    const { seq } = this.run.events;
    const next = indices[firstWhere(indices.length, (k) => seq[indices[k]] >= this.picture.from)];
    if (indices.length && !(seq[next] < this.picture.to)) this.look(1, Infinity);
    this.redraw();
  }

  // Selects the next or the previous event that the filter keeps, or with no filter, turn.
  step(direction) {
    const { shown, selected, selectedTurn, from } = this.picture;
    const { events, turns } = this.run;
    const { seq, lane } = events;
    const here = seq[selected] ?? turns.seq[selectedTurn];
    const edge = here === undefined ? Math.floor(from) : here + (direction > 0 ? 1 : 0);
    const back = direction < 0 && here !== undefined ? 1 : 0;
    const after = firstWhere(shown.indices.length, (k) => seq[shown.indices[k]] >= edge);
    const [event, turn] = [shown.indices[after - back], turns.before(edge) - back];
    const [toEvent, toTurn] = [seq[event], turns.seq[turn]].map((at) => Math.abs(at - edge));
    if (!shown.filtered && toTurn >= 0 && !(toEvent < toTurn)) {
      this.choose({ turn });
      return this.reveal(turns.seq[turn] + 0.5, turns.lane[turn]);
    }
    if (event === undefined) return;
    this.choose({ event });
    this.reveal(seq[event] + 0.5, lane[event]);
  }

  showTip(pane, { offsetX, offsetY, clientX, clientY }) {
    const { site, event, turn, life, tally } = this.picture.pick(pane, offsetX, offsetY);
    const { turns } = this.run;
    const stop = turn === undefined ? null : `${fileAndLine(turns.stopOf(turn))} ${turns.story(turn)}`;
    const other = tally ? tallyText(tally) : (life?.name ?? stop);
    const text = site ? placeOf(site) : event === undefined ? other : this.run.label(event);
    const tip = Object.assign(byId("tip"), { hidden: !text, textContent: text });
    tip.style.left = "0"; // So that it has room to be measured.
    tip.style.left = `${Math.min(clientX + 12, innerWidth - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clientY + 16}px`;
    pane.canvas.style.cursor = text ? "pointer" : "";
  }

  listenToPane(pane) {
    const { picture } = this;
    const { canvas, box } = pane;
    const centre = ({ offsetX }) => {
      const at = 1 + ((offsetX - GUTTER - MARGIN) / picture.width) * this.run.endSeq;
      this.look(at - this.span / 2, this.span);
    };
    let drag = null;
    canvas.onpointerdown = (event) => {
      if (event.button) return;
      drag = { x: event.clientX, y: event.clientY, from: picture.from, top: box.scrollTop };
      canvas.setPointerCapture(event.pointerId);
      if (pane === picture.overview) centre(event);
    };
    canvas.onpointermove = (event) => {
      if (!drag) return this.showTip(pane, event);
      const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
      drag.moved ||= Math.hypot(dx, dy) > 3;
      if (pane === picture.overview) return centre(event);
      if (!drag.moved) return;
      byId("tip").hidden = true;
      box.scrollTop = drag.top - dy;
      this.look(drag.from - (dx / picture.width) * this.span, this.span);
    };
    canvas.onpointerup = ({ offsetX, offsetY }) => {
      const clicked = drag && !drag.moved && pane !== picture.overview;
      if (clicked) this.choose(picture.pick(pane, offsetX, offsetY));
      drag = null;
    };
    canvas.onpointercancel = () => (drag = null);
    canvas.onpointerleave = () => (byId("tip").hidden = true);
    canvas.ondblclick = ({ offsetX }) => this.zoom(0.25, picture.at(offsetX));
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    box.onscroll = () => this.redraw();
    new ResizeObserver(() => this.redraw()).observe(box);
  }

  // Over the names, the wheel scrolls as usual.
  turnWheel(event) {
    if (event.offsetX < GUTTER) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) {
      this.look(this.picture.from + ((dx || dy) / this.picture.width) * this.span, this.span);
    } else {
      this.zoom(Math.exp(dy / 300), this.picture.at(event.offsetX));
    }
  }

  listen() {
    for (const pane of this.picture.panes) this.listenToPane(pane);
    const zoomOnSelection = (factor) => {
      const { selected, selectedTurn } = this.picture;
      const at = (this.run.events.seq[selected] ?? this.run.turns.seq[selectedTurn]) + 0.5;
      this.zoom(factor, at >= this.picture.from && at <= this.picture.to ? at : undefined);
    };
    const pan = (direction) => this.look(this.picture.from + (direction * this.span) / 4, this.span);
    const keys = {
      "+": (byId("zoom-in").onclick = () => zoomOnSelection(0.5)),
      "=": () => zoomOnSelection(0.5),
      "-": (byId("zoom-out").onclick = () => zoomOnSelection(2)),
      0: (byId("zoom-all").onclick = () => this.look(1, Infinity)),
      ArrowLeft: ({ shiftKey }) => (shiftKey ? pan(-1) : this.step(-1)),
      ArrowRight: ({ shiftKey }) => (shiftKey ? pan(1) : this.step(1)),
      "[": () => this.stepFrame(-1),
      "]": () => this.stepFrame(1),
      g: () => Object.assign(byId("frame"), { value: "" }).focus(),
      "/": () => byId("filter").select(),
    };
    onkeydown = (event) => {
      const typing = event.target instanceof HTMLInputElement;
      if (event.target === byId("frame") && event.key === "Enter") this.goToFrame(+event.target.value);
      if (typing && ["Enter", "Escape"].includes(event.key)) event.target.blur();
      if (typing || event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key](event);
    };
    byId("filter").oninput = (event) => this.filter(event.target.value);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.redraw();
  }
}

// The run follows this script.
addEventListener("DOMContentLoaded", () => {
  window.page = new Page(new Run(JSON.parse(byId("data").textContent)));
  showFilm(window.page);
});
