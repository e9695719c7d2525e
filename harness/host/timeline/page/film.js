// film.js: a play's strip of pictures, with the player's input beneath it. Its axis is the frames,
// since a game may log no event at all. timeline_play.c writes what it reads.

const SHOT_WIDTH = 112;
const INPUT_ROW = 18;
const MOST_INPUT_ROWS = 4; // For each device.
const MOST_LISTED = 200;

// A press lasts until its release. Moves that follow each other within `gap` frames make one span.
function spansOf(actions, lastFrame, gap) {
  const [spans, held, moving] = [[], new Map(), new Map()];
  for (const { frame, kind, device, control, words } of actions) {
    const key = `${device} ${control}`;
    const span = { device, kind, words, from: frame, to: frame };
    if (kind === "release" && held.has(key)) held.get(key).to = frame;
    if (kind === "release") held.delete(key);
    if (kind === "press" && !held.has(key)) held.set(key, span);
    if (kind === "move" && frame - moving.get(device)?.to <= gap) moving.get(device).to = frame;
    else if (kind === "move") spans.push(moving.set(device, span).get(device));
    else if (kind === "press" || kind === "other") spans.push(span);
  }
  for (const span of held.values()) span.to = Math.max(span.from, lastFrame);
  return spans;
}

class Film {
  // `goToFrame` moves the rest of the page.
  constructor({ play, replay }, goToFrame) {
    // A run may end before its input does.
    const reached = play.actions.filter(([frame]) => frame <= play.last_frame + 1);
    this.actions = reached.map(([frame, kind, device, control, words]) => {
      return { frame, kind, device, control, words };
    });
    Object.assign(this, { play, replay, goToFrame, frames: play.last_frame + 1, spread: false });
    this.shots = play.pictures.filter((picture) => picture.small);
    this.names = element("div", { className: "names faint" });
    this.track = element("div", {});
    this.scroller = element("div", { className: "scroller" }, this.track);
    const last = play.pictures.find((picture) => !picture.small);
    byId("film").append(this.names, this.scroller, ...(last ? [this.finding(last)] : []));
    byId("film").hidden = false;
    this.layOut();
    addEventListener("resize", () => this.layOut());
  }

  // The whole play fits the page, unless it is spread out to make room for every picture.
  layOut() {
    const fitting = this.scroller.clientWidth - SHOT_WIDTH;
    const spread = Math.max(this.shots.length, 40) * (SHOT_WIDTH + 8);
    this.length = Math.max(SHOT_WIDTH, this.spread ? Math.max(fitting, spread) : fitting);
    this.track.style.width = `${this.length + SHOT_WIDTH}px`;
    this.names.replaceChildren();
    this.track.replaceChildren();
    this.addShots(this.play.live ? `${this.replay} --db events.db` : null);
    this.addInput(this.play.last_frame);
    const toggle = element("button", {}, this.spread ? "Fit" : "Spread out");
    toggle.onclick = () => {
      this.spread = !this.spread;
      this.layOut();
      this.names.querySelector("button").focus();
    };
    this.names.firstChild.append(" ", toggle);
  }

  x(frame) {
    return SHOT_WIDTH / 2 + (frame / this.frames) * this.length;
  }

  addLane(name, height, children) {
    const lane = element("div", { className: "lane" });
    for (const child of children) lane.append(child);
    const label = element("div", {}, name);
    lane.style.height = label.style.height = `${height}px`;
    this.names.append(label);
    this.track.append(lane);
  }

  static image({ png, frame }) {
    return element("img", { src: `data:image/png;base64,${png}`, alt: `Frame ${frame}` });
  }

  // `command` is how to get the pictures and events that a live play lacks, or null.
  addShots(command) {
    const shots = []; // As many as have room, counting back from the last.
    for (const shot of [...this.shots].reverse()) {
      const room = shots.length ? this.x(shots[0].frame) - this.x(shot.frame) : Infinity;
      if (room > SHOT_WIDTH) shots.unshift(shot);
    }
    const figures = shots.map((shot, i) => {
      const caption = `${grouped(shot.frame)} · ${(shot.time_ns / 1e9).toFixed(1)} s`;
      const figure = element("figure", {}, Film.image(shot), element("figcaption", {}, caption));
      figure.style.left = `${this.x(shot.frame) - SHOT_WIDTH / 2}px`;
      return activate(figure, () => this.choose((shots[i - 1]?.frame ?? -1) + 1, shot.frame));
    });
    if (figures.length) return this.addLane("frames", 96, figures);
    const how = command ? ["A replay draws them: ", element("code", {}, command)] : ["None."];
    this.addLane("frames", 28, [element("p", { className: "faint" }, ...how)]);
  }

  addInput(lastFrame) {
    const spans = spansOf(this.actions, lastFrame, Math.max(10, (8 * this.frames) / this.length));
    for (const device of new Set(spans.map((span) => span.device))) {
      const ends = []; // Where each row is free from.
      const bars = spans.filter((it) => it.device === device).map((it) => this.bar(it, ends));
      this.addLane(device, ends.length * INPUT_ROW + 4, bars);
    }
    if (!spans.length) this.addLane("input", 24, [element("p", { className: "faint" }, "None.")]);
  }

  // It takes the first row that is free. With none, it goes unlabelled into the last.
  bar(span, ends) {
    const [left, right] = [this.x(span.from), this.x(span.to + 1)];
    const free = [...ends, 0].findIndex((end) => end <= left);
    const row = Math.min(free, MOST_INPUT_ROWS - 1);
    const name = span.kind === "move" ? "move" : span.words.replace(/^press (the )?/, "");
    const label = free > row ? "" : name;
    ends[row] = Math.max(ends[row] ?? 0, right + 2, left + label.length * 7 + 8);
    const frames = span.to > span.from ? `frames ${span.from} to ${span.to}` : `frame ${span.from}`;
    const bar = element("span", { className: span.kind, title: `${span.words}, ${frames}` }, label);
    bar.style.cssText = `left: ${left}px; width: ${right - left}px; top: ${row * INPUT_ROW + 2}px`;
    bar.onclick = () => this.choose(span.from, span.to, span.from);
    return bar;
  }

  finding(picture) {
    const caption = element("figcaption", {}, `the finding: frame ${grouped(picture.frame)}`);
    const figure = element("figure", { className: "finding" }, Film.image(picture), caption);
    const large = element("dialog", { onclick: () => large.close() }, Film.image(picture));
    document.body.append(large);
    return activate(figure, () => large.showModal());
  }

  // Lists what the player did in these frames.
  choose(from, to, frame = to) {
    const actions = this.actions.filter((it) => it.frame >= from && it.frame <= to);
    // Of several moves in a row, the last says where they led.
    const listed = actions.filter((it, i) => it.kind !== "move" || actions[i + 1]?.kind !== "move");
    const facts = listed.slice(0, MOST_LISTED).map((it) => [`frame ${it.frame}`, it.words]);
    if (listed.length > MOST_LISTED) facts.push(["", `and ${listed.length - MOST_LISTED} more`]);
    const frames = to > from ? `frames ${from} to ${to}` : `frame ${to}`;
    showDetails(`${facts.length ? "Input" : "No input"} in ${frames}`, facts);
    this.goToFrame(frame);
  }
}

function showFilm(page) {
  if (page.run.data.play) page.film = new Film(page.run.data, (frame) => page.goToFrame(frame));
}
