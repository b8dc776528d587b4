// The lanes: one a speaker, each reference speaker under their partner, then the errors.

const CLICK_PIXELS = 4;
const speakerLanes = new Map();
let lanes = [];
let lanesFrame = 0;

/** A click plays from that time, or from the start of a turn that it just misses. */
function speakerLane(speaker) {
  if (speakerLanes.has(speaker)) return speakerLanes.get(speaker);
  const lane = { row: speakerRow(speaker), spans: [] };
  watchPointer(lane.row.querySelector("canvas"), (time) => {
    const point = { start: time, end: time };
    const turn = nearest(lane.spans, point);
    const gap = turn ? -overlap(turn, point) : Infinity;
    const hit = gap <= (CLICK_PIXELS / view.width) * view.length;
    listen(hit && gap > 0 ? turn.start : time);
    select(hit ? turn : null);
  });
  speakerLanes.set(speaker, lane);
  return lane;
}

function thinLane(label, spans, partner = null) {
  const row = fromTemplate("thin-lane");
  row.firstElementChild.textContent = row.firstElementChild.title = label;
  paint(row, partner);
  watchPointer(row.querySelector("canvas"), listen);
  return { row, spans, partner };
}

const referenceLanes = reference.map((lane) => thinLane(lane.label, lane.spans, lane.partner));
const errorLanes = errors.map(({ name, share, spans }) => thinLane(`${name} ${share}`, spans));
for (const { row } of errorLanes) row.classList.add("error");

function arrangeLanes() {
  const turns = groupBy(state.turns, "speaker");
  const times = speakingTimes();
  const paired = speakers().flatMap((speaker) => {
    const lane = speakerLane(speaker);
    lane.spans = turns.get(speaker) ?? [];
    labelRow(lane.row, speaker, times);
    return [lane, ...referenceLanes.filter(({ partner }) => partner === speaker)];
  });
  const arranged = [...new Set([...paired, ...referenceLanes, ...errorLanes])];
  // Rows that are put back lose the keyboard's focus, so leave them alone if possible.
  if (arranged.length !== lanes.length || arranged.some((lane, n) => lane !== lanes[n])) {
    byId("lanes").replaceChildren(...arranged.map(({ row }) => row));
  }
  lanes = arranged;
}

function drawLanes() {
  const ruler = measure(byId("ruler"));
  const surfaces = lanes.map(({ row }) => measure(row.querySelector("canvas")));
  drawRuler(ruler);
  lanes.forEach(({ spans }, n) => drawSpans(surfaces[n], spans));
}

function drawLanesSoon() {
  cancelAnimationFrame(lanesFrame);
  lanesFrame = requestAnimationFrame(drawLanes);
}

function revealSelectedLane() {
  const row = speakerLanes.get(selected()?.speaker)?.row;
  if (row) scrollWithin(byId("timeline"), row, byId("ruler").clientHeight);
}

on(["edit"], arrangeLanes);
on(["edit", "select", "view"], drawLanesSoon);
on(["select"], revealSelectedLane);
on(["time", "view"], () => {
  byId("playhead").style.transform = `translateX(${toPixels(playhead)}px)`;
});
matchMedia("(prefers-color-scheme: dark)").onchange = drawLanesSoon;
watchPointer(byId("ruler"), listen);
