// draw.js: paints the panes. The cost follows the pixels on screen, not the events in the run.

const GUTTER = 150; // The column of names.
const MARGIN = 14;
const ROW = 32; // An event's name, and its object below.
const SITE_ROW = 26; // Above the events of a lane that has a site.
const LIFE_ROW = 20;

class Picture {
  constructor(run) {
    this.run = run;
    this.shown = run.filter("");
    this.finding = run.findings[0];
    this.selected = this.selectedTurn = -1;
    [this.from, this.to] = [1, run.endSeq + 1];
    const ids = ["overview", "ruler", "census", "threads", "objects"];
    this.panes = ids.map((id) => (this[id] = new Pane(id)));
  }

  x(at) {
    return GUTTER + MARGIN + ((at - this.from) / (this.to - this.from)) * this.width;
  }

  at(x) {
    return this.from + ((x - GUTTER - MARGIN) / this.width) * (this.to - this.from);
  }

  // Far off the canvas, floats are too coarse for a shape's edges.
  clampedX(at) {
    return Math.max(GUTTER - 100, Math.min(this.x(at), this.right + 100));
  }

  draw() {
    const style = getComputedStyle(document.body);
    const known = {};
    this.colours = new Proxy(known, {
      get: (_, name) => (known[name] ??= style.getPropertyValue(`--${name}`)),
    });
    this.right = this.ruler.box.clientWidth;
    this.width = Math.max(1, this.right - GUTTER - 2 * MARGIN);
    this.layOutLanes();
    this.drawOverview();
    this.drawRuler();
    drawCensus(this);
    this.drawThreads();
    this.drawObjects();
  }

  // The finding's lanes come first, so that they are in view together.
  layOutLanes() {
    const { rows, turns, lives } = this.run;
    const withSites = new Set(this.finding?.sites.filter(isPlaced).map((site) => site.lane));
    const order = [...rows.keys()].sort((a, b) => withSites.has(b) - withSites.has(a));
    let y = 0;
    this.lanes = [];
    for (const lane of order) {
      const [top, turnsTop] = [y, y + 5 + (withSites.has(lane) ? SITE_ROW : 0)];
      const eventsTop = turnsTop + (turns.count ? TURN_ROW : 0);
      const isBare = turns.count && rows[lane].length === 1 && !rows[lane][0].length;
      y = eventsTop + (isBare ? 0 : rows[lane].length * ROW) + 4;
      this.lanes[lane] = { top, turnsTop, eventsTop, bottom: y };
    }
    this.lanesHeight = y;
    this.threads.box.style.height = `${y + 1}px`;
    this.objects.box.style.minHeight = lives.length ? "min(25%, 90px)" : "";
  }

  // Calls back for each visible frame, but at most one in `least` pixels.
  eachFrame(least, visit) {
    const { frames, endSeq } = this.run;
    for (let i = this.run.rowAt(frames, this.from); i < frames.count; ) {
      const left = this.clampedX(frames.seq[i]);
      if (left > this.right) break;
      visit(i, left, this.clampedX(frames.seq[i + 1] ?? endSeq + 1));
      const next = this.at(left + least);
      i = Math.max(i + 1, firstWhere(frames.count, (j) => frames.seq[j] >= next));
    }
  }

  drawFrames(pane) {
    this.eachFrame(6, (i, left, right) => {
      if (right - left < 6) return;
      if (i % 2) pane.fill("band", left, 0, right - left, pane.height);
      pane.fill("line", Math.round(left), 0, 1, pane.height);
    });
  }

  drawGutter(pane) {
    pane.fill("paper", 0, 0, GUTTER, pane.height);
    pane.fill("line", GUTTER - 1, 0, 1, pane.height);
  }

  drawOverview() {
    const { overview: pane, run } = this;
    pane.begin(0, this.colours);
    const x = (at) => GUTTER + MARGIN + ((at - 1) / run.endSeq) * this.width;
    const { indices } = this.shown;
    const { turns } = run;
    const { seq, name } = run.events;
    for (let pixel = 0; pixel < this.width; pixel++) {
      const at = (offset) => 1 + ((pixel + offset) / this.width) * run.endSeq;
      const i = indices[firstWhere(indices.length, (k) => seq[indices[k]] + 1 > at(0))];
      const turn = turns.before(Math.floor(at(0)));
      if (turns.seq[turn] < at(1)) pane.fill(turns.colour(turn), GUTTER + MARGIN + pixel, 8, 2, 8);
      if (seq[i] < at(1)) pane.fill(run.families[name[i]], GUTTER + MARGIN + pixel, 8, 2, 8);
    }
    const sites = this.finding?.sites.filter(isPlaced) ?? [];
    for (const site of sites) pane.fill("alarm", x(site.at) - 1, 5, 2, 14);
    const width = Math.max(2, x(this.to) - x(this.from));
    pane.stroke("chosen", 1.5, [], (pen) => pen.rect(x(this.from), 3, width, 18));
    this.drawGutter(pane);
    pane.write("faint", "whole run", 12, 12, GUTTER);
  }

  drawRuler() {
    const { ruler: pane, run } = this;
    pane.begin(0, this.colours);
    this.drawFrames(pane);
    let free = 0;
    this.eachFrame(1, (i, left, right) => {
      // A name may run over narrow frames. One that can't start at its frame's edge must fit in it.
      const x = Math.max(left + 5, GUTTER + 5, free);
      if (x > left + 5 && right < x + 70) return;
      const name = `frame ${grouped(run.frames.number[i])}`;
      const time = milliseconds(run.times.ns[run.rowAt(run.times, run.frames.seq[i])]);
      if (x === left + 5) pane.fill("faint", Math.round(left), 0, 1, 20);
      pane.write("ink", name, x, 11, Infinity);
      free = x + pane.pen.measureText(name).width + 10;
      if (free + pane.pen.measureText(time).width < right) pane.write("faint", time, free, 11, 200);
    });
    const least = Math.max(1, ((this.to - this.from) * 90) / this.width);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least);
    for (let seq = Math.ceil(Math.floor(this.from) / step) * step; seq < this.to; seq += step) {
      pane.fill("faint", Math.round(this.x(seq)), 34, 1, 6);
      const number = run.data.event_count ? run.eventNumber(seq) : seq;
      if (run.data.event_count && run.turns.seq[run.turns.before(seq)] === seq) continue;
      const [text, x] = [seq === run.endSeq ? "end" : grouped(number), this.x(seq) + 5];
      if (x + pane.pen.measureText(text).width < this.right) pane.write("faint", text, x, 31, 90);
    }
    this.drawGutter(pane);
    pane.write("faint", run.data.event_count ? "event number" : "turn number", 12, 31, GUTTER);
  }

  // Draws a row of events. Of those that share a pixel, only the first is visited.
  drawEvents(pane, row, y, height, { ends, labelled }) {
    const { seq, name } = this.run.events;
    const end = ends ? (i) => ends[i] : (i) => seq[i] + 1;
    const after = (x) => firstWhere(row.length, (k) => end(row[k]) > this.at(x));
    for (let k = after(GUTTER); k < row.length; ) {
      const i = row[k];
      const left = Math.floor(Math.max(this.x(seq[i]), GUTTER));
      if (left > this.right) break;
      const right = Math.max(left + 1, Math.floor(this.clampedX(end(i))));
      const width = right - left - (right - left > 4 ? 1 : 0);
      pane.fill(this.run.families[name[i]], left, y, Math.max(width, 2), height);
      if (labelled && width > 24) {
        const [what, about] = this.run.labelLines(i);
        pane.write("on-event", what, left + 4, y + 9, width - 6);
        pane.write("on-event", about, left + 4, y + 23, width - 6);
      }
      k = Math.max(k + 1, after(right));
    }
  }

  drawThreads() {
    const { threads: pane, run, shown } = this;
    pane.begin(this.lanesHeight, this.colours);
    this.drawFrames(pane);
    const visible = [...this.lanes.entries()].filter(
      ([, { top, bottom }]) => bottom > pane.top && top < pane.top + pane.height,
    );
    const drawLanes = (rows, labelled) => {
      for (const [lane, { eventsTop }] of visible) {
        rows[lane].forEach((row, depth) => {
          const y = eventsTop + depth * ROW - pane.top;
          this.drawEvents(pane, row, y, ROW - 1, { ends: run.events.end, labelled });
        });
      }
    };
    if (shown.filtered) {
      pane.pen.globalAlpha = 0.15;
      drawLanes(run.rows, false);
      pane.pen.globalAlpha = 1;
    }
    drawLanes(shown.rows, true);
    if (run.turns.count) for (const [lane] of visible) drawTurns(this, lane);
    this.drawSelection();
    this.badges = this.finding ? drawSites(this, this.finding.sites.filter(isPlaced)) : [];
    this.drawGutter(pane);
    for (const [lane, { top, turnsTop }] of visible) {
      if (top) pane.fill("line", 0, top - pane.top, this.right, 1);
      const [about, y] = [this.aboutLane(lane), turnsTop + ROW / 2 - pane.top];
      pane.pen.font = `bold ${FONT}`;
      pane.write("ink", run.data.lanes[lane], 12, about ? y - 7 : y, GUTTER - 18);
      pane.pen.font = FONT;
      pane.write("faint", about, 12, y + 8, GUTTER - 18);
    }
  }

  // The object that the thread belongs to, or else the function that it runs.
  aboutLane(lane) {
    const owner = this.run.turns.owners[lane];
    const origin = this.finding?.threads?.find((it) => it.name === this.run.data.lanes[lane]);
    return owner ? `of ${owner}` : origin?.function ? `runs ${origin.function}` : "";
  }

  drawSelection() {
    if (this.selected < 0) return;
    const { seq, end, lane, depth } = this.run.events;
    const i = this.selected;
    const y = this.lanes[lane[i]].eventsTop + Math.min(depth[i], DEEPEST_ROW) * ROW;
    const [left, right] = [this.clampedX(seq[i]), this.clampedX(end[i])];
    this.threads.stroke("chosen", 2, [], (pen) =>
      pen.rect(left, y - this.threads.top, Math.max(2, right - left - 1), ROW - 1),
    );
  }

  drawObjects() {
    const { objects: pane, run } = this;
    const { lives } = this.shown;
    pane.begin(lives.length * LIFE_ROW + 8, this.colours);
    this.drawFrames(pane);
    const first = Math.floor(pane.top / LIFE_ROW);
    const visible = lives.slice(first, first + Math.ceil(pane.height / LIFE_ROW) + 1);
    const top = (row) => (first + row) * LIFE_ROW + 4 - pane.top;
    visible.forEach((life, row) => {
      const [y, left, right] = [top(row), this.clampedX(life.from), this.clampedX(life.to)];
      pane.fill("life", left, y + 6, Math.max(1, right - left), 8);
      this.drawEvents(pane, run.byObject.get(life.name) ?? [], y + 3, 14, {});
      if (life.freed) pane.fill("ink", right - 1, y + 2, 2, 16);
      if (life.name === this.finding?.object) drawMisuse(this, life, y + 10);
    });
    this.drawGutter(pane);
    visible.forEach((life, row) => {
      pane.write(life.suspect ? "alarm" : "ink", life.name, 12, top(row) + 11, GUTTER - 18);
    });
    if (lives.length) return;
    const why = this.shown.filtered ? "No object that matches" : "No object";
    pane.write("faint", `${why} has a 'new' event.`, GUTTER + MARGIN, 16, this.width);
  }

  // What lies under a point of a pane: a site, an event's or a turn's index, a life, a tally or nothing.
  pick(pane, x, y) {
    const { seq, end } = this.run.events;
    const eventIn = (row = [], endOf) => {
      const near = (slack) => {
        const i = row[firstWhere(row.length, (k) => endOf(row[k]) > this.at(x - slack))];
        return x >= GUTTER && seq[i] <= this.at(x + slack) ? i : undefined;
      };
      return near(0) ?? near(3);
    };
    if (pane === this.objects) {
      const life = this.shown.lives[Math.floor((y + pane.top - 4) / LIFE_ROW)];
      return { life, event: eventIn(this.run.byObject.get(life?.name), (i) => seq[i] + 1) };
    }
    if (pane === this.census) return { tally: pickTally(this, x, y) };
    if (pane !== this.threads) return {};
    const badge = this.badges.find(
      (it) => x >= it.left && x <= it.left + it.width && Math.abs(y - it.y) <= 10,
    );
    if (badge) return { site: badge.site };
    const lane = this.lanes.findIndex((it) => y + pane.top >= it.top && y + pane.top < it.bottom);
    if (lane < 0) return {};
    const { turnsTop, eventsTop } = this.lanes[lane];
    if (x >= GUTTER && y + pane.top >= turnsTop && y + pane.top < eventsTop)
      return { turn: pickTurn(this.run, lane, this.at(x)) };
    const depth = Math.floor((y + pane.top - this.lanes[lane].eventsTop) / ROW);
    return { event: eventIn(this.shown.rows[lane][depth], (i) => end[i]) };
  }
}
