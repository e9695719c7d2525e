// sites.js: paints a finding over the lanes: a badge for each site, and the line that joins them.

const isSwitch = (site) => site.role === "switch";
// A reference that no thread was seen to take is listed, but has no place in the picture.
const isPlaced = (site) => site.thread !== null;

// Badges move aside for each other and for the edges, and keep their order.
function spreadBadges(badges, right) {
  badges.sort((a, b) => a.x - b.x);
  let edge = GUTTER + 2;
  for (const badge of badges) {
    badge.left = Math.max(edge, badge.x - badge.width / 2);
    edge = badge.left + badge.width + 2;
  }
  edge = right;
  for (const badge of badges.reverse()) {
    badge.left = Math.min(badge.left, edge - badge.width - 2);
    edge = badge.left;
  }
}

// Gives the badges that are in view.
function drawSites(picture, sites) {
  const { threads: pane, right } = picture;
  pane.pen.font = `bold ${FONT}`;
  const badges = sites.map((site) => {
    const text = `${site.number} ${site.role}`;
    const [x, y] = [picture.clampedX(site.at), picture.lanes[site.lane].top + 16 - pane.top];
    return { site, text, x, y, width: pane.pen.measureText(text).width + 14 };
  });

  for (const { site, y } of badges.filter(({ site }) => site.earliest < site.latest)) {
    const [from, to] = [picture.clampedX(site.earliest), picture.clampedX(site.latest + 1)];
    pane.fill("range", from + 1, y - 6, Math.max(0, to - from - 2), 12);
  }
  const story = badges.filter(({ site }) => !isSwitch(site));
  pane.stroke("alarm", 2, [], (pen) => {
    story.forEach(({ x, y }, i) => {
      const middle = i && (story[i - 1].x + x) / 2;
      if (i) pen.bezierCurveTo(middle, story[i - 1].y, middle, y, x, y);
      else pen.moveTo(x, y);
    });
  });

  const visible = badges.filter(({ x }) => x >= GUTTER && x <= right);
  for (const y of new Set(visible.map((badge) => badge.y))) {
    spreadBadges(visible.filter((badge) => badge.y === y), right);
  }
  for (const { site, text, x, y, left, width } of visible) {
    // Only a site whose place is certain gets a pin.
    const pin = site.earliest === site.latest ? SITE_ROW - 8 : 0;
    pane.fill(isSwitch(site) ? "doubt" : "alarm", x - 1, y, 2, pin);
    pane.pen.beginPath();
    pane.pen.roundRect(left, y - 10, width, 20, 10);
    pane.pen.fill();
    pane.write("paper", text, left + 7, y + 1, width);
  }
  pane.pen.font = FONT;
  return visible;
}

// Repeats the sites on the life of the finding's object, with dashes out to any after its end.
function drawMisuse(picture, life, y) {
  const pane = picture.objects;
  for (const site of picture.finding.sites.filter((it) => isPlaced(it) && !isSwitch(it))) {
    const x = picture.clampedX(site.at);
    if (site.at > life.to) {
      pane.stroke("alarm", 2, [4, 3], (pen) => {
        pen.moveTo(picture.clampedX(life.to), y);
        pen.lineTo(x, y);
      });
    }
    pane.stroke("alarm", 5, [], (pen) => pen.arc(x, y, 2.5, 0, 2 * Math.PI));
  }
}
