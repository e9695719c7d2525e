// model.js: the run, as timeline_html.c writes it, and the ways to look things up in it.
// The axis has a cell for each event and each end of a turn. Cell `seq` runs from seq to seq + 1.

const DEEPEST_ROW = 7; // Deeper calls share this row.

// A colour of page.css, and the events that get it.
const FAMILIES = [
  ["made", "new"],
  ["membership", "add", "remove", "reject", "skip"],
  ["setup", "initialize", "load", "dispose"],
  ["update", "update", "input"],
  ["draw", "draw"],
  ["freed", "free"],
];

// The first of `count` indices that passes the test, which all later ones pass too.
function firstWhere(count, test) {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function columns(flat, ...names) {
  const table = { count: flat.length / names.length };
  names.forEach((name, offset) => {
    const column = (table[name] = new Float64Array(table.count));
    for (let i = 0; i < table.count; i++) column[i] = flat[i * names.length + offset];
  });
  return table;
}

class Run {
  constructor(data) {
    this.data = data;
    this.words = data.words;
    this.turns = new Turns(data);
    this.endSeq = data.event_count + this.turns.count + 1;
    this.frames = columns(data.frames, "seq", "number");
    this.times = columns(data.times, "seq", "ns");
    this.events = columns(data.events, "seq", "end", "lane", "depth", "name", "object", "detail");
    data.events = null;
    this.families = this.words.map(
      (word) => FAMILIES.find((family) => family.includes(word, 1))?.[0] ?? "other",
    );
    this.indexEvents();
    this.findings = this.placeFindings(columns(data.marks, "lane", "seq", "earliest", "latest"));
    this.lives = this.listLives(columns(data.lives, "name", "kind", "created", "freed"));
    this.census = takeCensus(this, this.lives);
  }

  // The file holds each seq as a step from the last, and each end as a count of later events.
  indexEvents() {
    const { count, seq, end, depth, object } = this.events;
    this.byObject = new Map();
    for (let i = 0; i < count; i++) {
      if (i) seq[i] += seq[i - 1];
      end[i] = seq[i] + 1 + (depth[i] < DEEPEST_ROW ? end[i] : 0);
      const name = this.words[object[i]];
      if (!this.byObject.has(name)) this.byObject.set(name, []);
      this.byObject.get(name).push(i);
    }
    this.all = Array.from({ length: count }, (_, i) => i);
    this.rows = this.rowsOf(this.all);
  }

  // By lane and then depth. No two events in a row overlap, so a row can be searched.
  rowsOf(indices) {
    const { lane, depth } = this.events;
    const rows = this.data.lanes.map(() => [[]]);
    for (const i of indices) (rows[lane[i]][Math.min(depth[i], DEEPEST_ROW)] ??= []).push(i);
    return rows;
  }

  placeFindings(marks) {
    let next = 0;
    return this.data.findings.map((finding) => {
      const sites = finding.sites.map((site, i) => {
        const [lane, seq, earliest, latest] = ["lane", "seq", "earliest", "latest"].map(
          (column) => marks[column][next + i],
        );
        return { ...site, number: i + 1, lane, seq, earliest, latest };
      });
      next += sites.length;
      for (const site of sites) {
        const sharing = sites.filter((other) => other.seq === site.seq);
        site.at = site.seq + (sharing.indexOf(site) + 1) / (sharing.length + 1);
      }
      return { ...finding, sites };
    });
  }

  // The findings' objects come first. One that logged no `new` has a life by its sites alone.
  listLives({ count, name, kind, created, freed }) {
    const lives = Array.from({ length: count }, (_, i) => ({
      name: this.words[name[i]],
      kind: this.words[kind[i]],
      from: created[i],
      to: (freed[i] || this.endSeq) + 1,
      freed: freed[i] > 0,
    }));
    const named = new Set(lives.map((life) => life.name));
    for (const { object, sites } of this.findings) {
      const [made, ended] = ["made", "freed"].map((role) => sites.find((s) => s.role === role));
      if (!object || !made || named.has(object)) continue;
      named.add(object);
      lives.push({ name: object, from: made.at, to: ended?.at ?? this.endSeq + 1, freed: !!ended });
    }
    const suspects = new Set(this.findings.map((finding) => finding.object));
    for (const life of lives) life.suspect = suspects.has(life.name);
    return [...lives.filter((life) => life.suspect), ...lives.filter((life) => !life.suspect)];
  }

  // A whole name keeps that object alone. Other text keeps each name that has it, in any case.
  filter(text) {
    if (!text) {
      const { all: indices, rows, lives, census } = this;
      return { indices, rows, lives, census, filtered: false };
    }
    const whole = this.byObject.has(text) || this.lives.some((life) => life.name === text);
    const part = text.toLowerCase();
    const wanted = (name) => (whole ? name === text : name.toLowerCase().includes(part));
    const wantedWords = this.words.map(wanted);
    const indices = this.all.filter((i) => wantedWords[this.events.object[i]]);
    const lives = this.lives.filter((life) => wanted(life.name));
    const census = takeCensus(this, lives);
    return { indices, rows: this.rowsOf(indices), lives, census, filtered: true };
  }

  // The row of `frames` or `times` that is in force at a place on the axis.
  rowAt(table, at) {
    return Math.max(0, firstWhere(table.count, (i) => table.seq[i] > at) - 1);
  }

  // As the recording numbers it.
  eventNumber(seq) {
    return seq - this.turns.before(seq);
  }

  cellName(seq) {
    const turn = this.turns.before(seq);
    if (seq === this.endSeq) return "the run's end";
    return this.turns.seq[turn] === seq
      ? `the end of turn ${grouped(turn + 1)}`
      : `event ${grouped(seq - turn)}`;
  }

  frameAt(seq) {
    return this.frames.number[this.rowAt(this.frames, seq)] ?? 0;
  }

  labelLines(index) {
    const word = (column) => this.words[this.events[column][index]];
    return [word("name"), [word("object"), word("detail")].filter(Boolean).join(" ")];
  }

  label(index) {
    return this.labelLines(index).filter(Boolean).join(" ");
  }
}

const grouped = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const milliseconds = (ns) => `${grouped(ns / 1e6)} ms`;
