// turns.js: the schedule: which thread ran when, and where and why each of its turns ended.

const TURN_ROW = 32; // Why the turn ended, and the line below.
const LISTED_TURNS = 400;

class Turns {
  constructor(data) {
    const names = ["seq", "lane", "next", "stop", "steps", "owner", "awaited"];
    Object.assign(this, columns(data.turns, ...names), { data });
    data.turns = null;
    this.byLane = data.lanes.map(() => []);
    this.owners = [];
    for (let i = 0; i < this.count; i++) {
      this.byLane[this.lane[i]].push(i);
      this.owners[this.lane[i]] ||= data.turn_names[this.owner[i]];
    }
  }

  // How many end in earlier cells. So this is also the index of the turn that the cell is in.
  before(seq) {
    return firstWhere(this.count, (i) => this.seq[i] >= seq);
  }

  // The turn after the last one goes on to the run's end.
  laneOf(i) {
    return i < this.count ? this.lane[i] : (this.next[i - 1] ?? 0);
  }

  start(i) {
    return i ? this.seq[i - 1] + 1 : 1;
  }

  stopOf(i) {
    return this.data.stops[this.stop[i]];
  }

  colour(i) {
    const { reason } = this.stopOf(i);
    return reason === "preempted" ? "preempted" : isWait(reason) ? "waiting" : "other";
  }

  deed(i) {
    const { reason, what } = this.stopOf(i);
    const awaited = this.data.turn_names[this.awaited[i]];
    const words = [reason === "preempted" ? "is preempted" : (reason ?? "stops")];
    return [...words, what && `for ${what}`, awaited && `'${awaited}'`].filter(Boolean).join(" ");
  }

  story(i) {
    const next = this.next[i] === this.lane[i] ? "" : `; ${this.data.lanes[this.next[i]]} runs`;
    return this.deed(i) + next;
  }
}

const isWait = (reason) => ["waits", "sleeps", "spins"].includes(reason);
const fileAndLine = (place) => placeOf(place).split("/").at(-1);

// A bar for each turn, which ends in a box. Of turns that share a pixel, only the first is drawn.
function drawTurns(picture, lane) {
  const { threads: pane, run } = picture;
  const { turns } = run;
  const own = turns.byLane[lane];
  const y = picture.lanes[lane].turnsTop - pane.top;
  const middle = y + TURN_ROW / 2;
  const after = (x) => firstWhere(own.length, (k) => turns.seq[own[k]] + 1 > picture.at(x));
  const drawBar = (from, to) => {
    const left = picture.clampedX(from);
    pane.fill("running", left, middle - 3, Math.max(1, picture.clampedX(to) - left), 6);
  };
  const runsLast = turns.laneOf(turns.count) === lane;
  if (runsLast) drawBar(turns.start(turns.count), run.endSeq + 1);
  for (let k = Math.max(0, after(GUTTER) - 1); k < own.length; ) {
    const i = own[k];
    if (picture.x(turns.start(i)) > picture.right) break;
    const [left, right] = [picture.clampedX(turns.seq[i]), picture.clampedX(turns.seq[i] + 1)];
    drawBar(turns.start(i), turns.seq[i]);
    const resumes = own[k + 1] ?? (runsLast ? turns.count : null);
    const until = picture.clampedX(resumes === null ? run.endSeq + 1 : turns.start(resumes));
    if (isWait(turns.stopOf(i).reason)) pane.fill("faint", right, middle, until - right, 1);
    pane.fill(turns.colour(i), left, y, Math.max(2, right - left - 1), TURN_ROW - 1);
    if (right - left > 24) {
      const [stop, room] = [turns.stopOf(i), right - left - 7];
      const fits = pane.pen.measureText(fileAndLine(stop)).width <= room;
      pane.write("on-event", turns.deed(i).replace(/^is /, ""), left + 4, y + 9, room);
      pane.write("on-event", fits || !stop.line ? fileAndLine(stop) : `:${stop.line}`, left + 4, y + 23, room);
    }
    if (right - left > 6) {
      const next = picture.lanes[turns.next[i]].turnsTop + TURN_ROW / 2 - pane.top;
      pane.fill("running", right - 1, Math.min(middle, next), 1, Math.abs(next - middle));
    }
    if (i === picture.selectedTurn)
      pane.stroke("chosen", 2, [], (pen) => pen.rect(left, y, right - left - 1, TURN_ROW - 1));
    k = Math.max(k + 1, after(right + 1));
  }
}

// The index of the lane's turn that is under way at this place, if any.
function pickTurn({ turns }, lane, at) {
  const i = turns.before(Math.floor(at));
  return i < turns.count && turns.lane[i] === lane ? i : undefined;
}

function showTurn(run, i) {
  const { turns, data } = run;
  const stop = turns.stopOf(i);
  const facts = [
    ["where", [placeOf(stop), stop.function && `in ${stop.function}`].filter(Boolean).join(", ")],
    ["then", turns.next[i] !== turns.lane[i] && `${data.lanes[turns.next[i]]} runs`],
    ["when", `${run.cellName(turns.seq[i])}, in frame ${run.frameAt(turns.seq[i])}`],
    ["step", `the thread's own ${grouped(turns.steps[i])}`],
    ["thread of", turns.owners[turns.lane[i]]],
  ];
  showDetails(`${data.lanes[turns.lane[i]]} ${turns.deed(i)}`, facts);
}

// The turns around a cell as text, with the finding's sites in their places among them.
function showSchedule(run, finding, around, { chooseTurn, chooseSite }) {
  const { turns, data } = run;
  const last = Math.min(turns.count, Math.max(turns.before(around) + LISTED_TURNS / 2, LISTED_TURNS));
  const first = Math.max(0, last - LISTED_TURNS);
  const lines = [];
  for (let i = first; i < last; i++) {
    const cells = [data.lanes[turns.lane[i]], shortPlaceOf(turns.stopOf(i)), turns.story(i)];
    const row = tableRow([`frame ${run.frameAt(turns.seq[i])}`, ...cells]);
    lines.push([turns.seq[i] + 1, activate(row, () => chooseTurn(i))]);
  }
  for (const site of finding?.sites.filter((it) => isPlaced(it) && !isSwitch(it)) ?? []) {
    const cells = [site.thread, shortPlaceOf(site), `${site.number} ${site.role}`];
    const row = tableRow([`frame ${site.frame ?? run.frameAt(site.seq)}`, ...cells]);
    row.className = "kind";
    lines.push([site.at, activate(row, () => chooseSite(site))]);
  }
  const rows = lines.sort((a, b) => a[0] - b[0]).map(([, row]) => row);
  const part = `Turns ${grouped(first + 1)} to ${grouped(last)} of ${grouped(turns.count)}. `;
  const remark = !turns.count
    ? ["The recording holds no switch or wait."]
    : last - first < turns.count
      ? [part, element("code", {}, "retake show --format schedule"), " lists them all."]
      : [];
  const table = element("table", {}, ...(turns.count ? rows : []));
  byId("schedule").replaceChildren(element("p", { className: "faint" }, ...remark), table);
}
