// panels.js: the text around the picture. A name only ever becomes a text node, never markup.

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const tableRow = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));

// Calls back on a click or on Enter.
function activate(target, action) {
  target.tabIndex = 0;
  target.onclick = action;
  // A handler that returned false would take every other key from the browser.
  target.addEventListener("keydown", (event) => event.key === "Enter" && action());
  return target;
}

function showTab(chosen) {
  for (const tab of byId("tabs").children) {
    tab.setAttribute("aria-selected", tab === chosen);
    byId(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

function showHeading({ data, turns }) {
  for (const tab of byId("tabs").children) tab.onclick = () => showTab(tab);
  byId("output").textContent = data.output || "The run printed nothing.";
  document.title = `${data.verdict}: ${data.target}`;
  byId("title").textContent = [data.target, data.variant].filter(Boolean).join(" · ");
  Object.assign(byId("verdict"), { textContent: data.verdict, className: data.verdict });
  const range = data.findings.length ? [["range", "where a site may lie"]] : [];
  const stops = [["running", "runs"], ["waiting", "waits"], ["preempted", "is preempted"]];
  const shown = [...(data.event_count ? FAMILIES : []), ...(turns.count ? stops : []), ...range];
  for (const [colour, ...names] of shown) {
    const swatch = element("i", {});
    swatch.style.background = `var(--${colour})`;
    byId("legend").append(element("span", {}, swatch, names.join(", ")));
  }
}

function showCounts({ data, turns }, { indices }) {
  const all = counted(data.event_count, "event");
  const part = indices.length < data.event_count ? `${grouped(indices.length)} of ` : "";
  const only = data.only_object === null ? "" : `, only those of '${data.only_object}'`;
  const switches = turns.count ? `, ${counted(turns.count, "turn")}` : "";
  byId("counts").textContent = `run ${data.run}, ${part}${all}${only}${switches}`;
}

const placeOf = ({ file, line }) => (file ?? "") + (file && line ? `:${line}` : "");

// The folders are left to a tooltip.
const shortPlaceOf = (place) =>
  element("span", { title: placeOf(place) }, placeOf(place).split("/").at(-1));

function storyOf(site) {
  const note = isSwitch(site) && site.note ? `to ${site.note}` : site.note;
  const frame = site.frame === null ? null : `frame ${site.frame}`;
  return [site.function && `in ${site.function}`, note, frame].filter(Boolean).join(", ");
}

function showFindings({ data, findings }, chosen, { chooseFinding, chooseSite }) {
  const articles = findings.map((finding) => {
    const rows = finding.sites.map((site) => {
      const label = `${site.number} ${site.role}`;
      const cells = [label, site.thread ?? "", shortPlaceOf(site), storyOf(site)];
      return activate(tableRow(cells), () => chooseSite(site));
    });
    const kind = element("span", { className: "kind" }, `${finding.kind}: `);
    const heading = element("h2", {}, kind, finding.message);
    const article = element("article", {}, heading, element("table", {}, ...rows));
    if (finding !== chosen) return activate(article, () => chooseFinding(finding));
    return Object.assign(article, { className: "chosen" });
  });
  const remark = data.reason ?? (findings.length ? null : "No finding.");
  const remarks = remark ? [element("p", {}, remark)] : [];
  const replay = element("code", { className: "faint" }, data.replay);
  byId("findings").replaceChildren(...articles, ...remarks, replay);
}

function showDetails(heading, facts, object, filterBy) {
  const rows = facts.filter(([, value]) => value).map(tableRow);
  const panel = byId("details");
  panel.replaceChildren(element("h2", {}, heading), element("table", {}, ...rows));
  if (!object) return;
  panel.append(element("button", { onclick: () => filterBy(object) }, "Only this object"));
}

function showHint() {
  const hint =
    "Click an event, a turn, a life or a site for its details. The wheel zooms, and a drag pans. " +
    "The arrow keys step, or with Shift pan. [ and ] go by frames, and g to a frame.";
  byId("details").replaceChildren(element("p", { className: "faint" }, hint));
}

function showEvent(run, i, filterBy) {
  const { seq, end, lane, depth, object, detail } = run.events;
  const time = milliseconds(run.times.ns[run.rowAt(run.times, seq[i])]);
  const [first, last] = [seq[i], end[i] - 1].map((at) => grouped(run.eventNumber(at)));
  const facts = [
    ["event", first + (end[i] > seq[i] + 1 ? `, open until ${last}` : "")],
    ["thread", run.data.lanes[lane[i]] + (depth[i] ? `, at depth ${depth[i]}` : "")],
    ["frame", `${run.frameAt(seq[i])}, at ${time}`],
    ["object", run.words[object[i]]],
    ["detail", run.words[detail[i]]],
  ];
  showDetails(run.label(i), facts, run.words[object[i]], filterBy);
}

function showLife(run, life, filterBy) {
  const frameAt = (at) => `frame ${run.frameAt(at)}`;
  const facts = [
    ["kind", life.kind],
    ["made", frameAt(life.from)],
    ["freed", life.freed ? frameAt(Math.ceil(life.to) - 1) : "no 'free' event"],
    ["threads", run.data.lanes.filter((_, i) => run.turns.owners[i] === life.name).join(", ")],
    ["events", grouped(run.byObject.get(life.name)?.length ?? 0)],
  ];
  showDetails(life.name, facts, life.name, filterBy);
}

function showTally(tally) {
  const facts = [
    ["made in it", grouped(tally.made)],
    ["freed in it", grouped(tally.freed)],
    ["most in any", grouped(tally.peak)],
  ];
  showDetails(tallyText(tally), facts);
}

// Each series of calls within the standard library, or within retake, folds into one line.
function foldCalls(stack) {
  const line = (call) => element("div", {}, `${call.function ?? ""}  `, shortPlaceOf(call));
  const groups = [];
  for (const call of stack.filter((it) => it.function || it.file)) {
    const isUsers = call.owner === "user";
    if (isUsers || groups.at(-1)?.isUsers !== false) groups.push({ isUsers, calls: [] });
    groups.at(-1).calls.push(call);
  }
  return groups.map(({ isUsers, calls }) => {
    if (isUsers) return line(calls[0]);
    const isStandard = calls.some((call) => call.function?.startsWith("std::"));
    const summary = `${counted(calls.length, "call")} in ${isStandard ? "std::" : "libraries"}`;
    return element("details", {}, element("summary", {}, summary), ...calls.map(line));
  });
}

function showSite(run, site) {
  const cell = (seq) => run.cellName(seq);
  const range = `between ${cell(site.earliest)} and ${cell(site.latest)}`;
  const calls = foldCalls(site.stack);
  const facts = [
    ["when", isPlaced(site) && (site.earliest < site.latest ? range : `at ${cell(site.seq)}`)],
    ["where", placeOf(site)],
    [isSwitch(site) ? "to" : "note", site.note],
    ...calls.map((call, i) => [i ? "from" : "in", call]),
  ];
  showDetails(isPlaced(site) ? `${site.role}, on ${site.thread}` : site.role, facts);
}
