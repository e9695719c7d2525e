// census.js: counts and plots the objects that are alive at the end of each frame. Each kind has a
// row with its own scale, so that a slow leak isn't lost beside a crowd.

const CENSUS_ROW = 34;

// One row for each kind, those with the highest peak first. `made` and `freed` hold a row of
// run.frames for each object, in order, so the size follows the objects and not the frames.
function takeCensus(run, lives) {
  const kinds = new Map();
  for (const { kind, from, to, freed } of lives.filter((life) => life.kind)) {
    if (!kinds.has(kind)) kinds.set(kind, { kind, made: [], freed: [], peak: 0 });
    kinds.get(kind).made.push(run.rowAt(run.frames, from));
    if (freed) kinds.get(kind).freed.push(run.rowAt(run.frames, to - 1));
  }
  for (const row of kinds.values()) {
    [row.made, row.freed] = [row.made, row.freed].map((frames) => Uint32Array.from(frames).sort());
    for (const frame of new Set(row.made)) row.peak = Math.max(row.peak, aliveAfter(row, frame));
  }
  return [...kinds.values()].sort((a, b) => b.peak - a.peak);
}

const countUpTo = (frames, frame) => firstWhere(frames.length, (i) => frames[i] > frame);
const aliveAfter = (row, frame) => countUpTo(row.made, frame) - countUpTo(row.freed, frame);

function drawCensus(picture) {
  const { census: pane, run, shown } = picture;
  // The height is that of all kinds, so that the lanes stay still under a filter.
  pane.box.hidden = !run.census.length;
  pane.box.style.height = `${run.census.length * CENSUS_ROW + 1}px`;
  pane.begin(shown.census.length * CENSUS_ROW, picture.colours);
  picture.drawFrames(pane);
  const first = Math.floor(pane.top / CENSUS_ROW);
  const visible = shown.census.slice(first, first + Math.ceil(pane.height / CENSUS_ROW) + 1);
  const top = (i) => (first + i) * CENSUS_ROW - pane.top;
  visible.forEach((row, i) => {
    picture.eachFrame(1, (frame, left, right) => {
      const alive = aliveAfter(row, frame);
      if (!alive) return;
      const height = Math.max(1, (alive / row.peak) * (CENSUS_ROW - 5));
      const x = Math.floor(left);
      pane.fill("live", x, top(i + 1) - height, Math.ceil(Math.max(right, left + 1)) - x, height);
    });
  });
  picture.drawGutter(pane);
  visible.forEach((row, i) => {
    if (first + i) pane.fill("line", 0, top(i), picture.right, 1);
    pane.write("ink", `live ${row.kind}`, 12, top(i) + 11, GUTTER - 18);
    pane.write("faint", `0 to ${grouped(row.peak)}`, 12, top(i) + 25, GUTTER - 18);
  });
}

// The counts of the kind and the frame under a point of the plot.
function pickTally(picture, x, y) {
  const { census: pane, run, shown } = picture;
  const row = shown.census[Math.floor((y + pane.top) / CENSUS_ROW)];
  if (!row || x < GUTTER) return undefined;
  const at = run.rowAt(run.frames, picture.at(x));
  const within = (frames) => countUpTo(frames, at) - countUpTo(frames, at - 1);
  const [made, freed] = [within(row.made), within(row.freed)];
  return { ...row, frame: run.frames.number[at], alive: aliveAfter(row, at), made, freed };
}

const tallyText = ({ kind, alive, frame }) =>
  `${kind}: ${grouped(alive)} alive after frame ${grouped(frame)}`;
