// The selected turn, to which edits apply. Playing on never changes it.

const ERROR_CONTEXT = 500;
const { reference = [], errors = [] } = data.comparison ?? {};
const errorSpans = errors.flatMap(({ spans }) => spans).sort((a, b) => a.start - b.start);
let selectedId = null;
let errorHeard = null;

const selected = () => state.turns.find((turn) => turn.id === selectedId);

function describe(turn) {
  const times = `${clock(turn.start, true)} – ${clock(turn.end, true)}`;
  if (turn.checked) return `${times}, checked`;
  if (turn.confidence === null) return times;
  const confidence = `confidence ${Math.floor(100 * turn.confidence)}%`;
  return `${times}, ${confidence}${isDoubtful(turn) ? ", doubtful" : ""}`;
}

function select(turn) {
  selectedId = turn?.id ?? null;
  emit("select");
}

/** The spans after or before `current`, or the playhead if it has left; then round again. */
function ahead(spans, current, direction, margin = 0) {
  const ordered = direction > 0 ? spans : spans.toReversed();
  const stillThere = current && overlap(current, { start: playhead, end: playhead }) >= -margin;
  const rest = stillThere
    ? ordered.slice(ordered.indexOf(current) + 1)
    : ordered.filter(({ start }) => (direction > 0 ? start >= playhead : start < playhead));
  return [...rest, ...ordered];
}

function step(direction, wanted = () => true) {
  const turn = ahead(state.turns, selected(), direction).find(wanted);
  listen(turn.start, turn.end);
  select(turn);
  announce(`${state.names[turn.speaker]}, ${describe(turn)}`);
}

function nextError() {
  [errorHeard] = ahead(errorSpans, errorHeard, 1, ERROR_CONTEXT);
  const { start, end } = errorHeard;
  const { name } = errors.find(({ spans }) => spans.includes(errorHeard));
  const turn = nearest(state.turns, errorHeard);
  listen(start - ERROR_CONTEXT, end + ERROR_CONTEXT);
  select(turn && overlap(turn, errorHeard) > 0 ? turn : null);
  announce(`Error: ${name}, ${clock(start, true)} – ${clock(end, true)}`);
}

function showSelection() {
  const turn = selected();
  const menu = byId("turn-speaker");
  byId("turn").textContent = turn ? describe(turn) : "Select a turn to correct it.";
  menu.disabled = !turn;
  menu.value = turn?.speaker ?? "";
}

const speakerOptions = (numbers) => numbers.map((s) => new Option(state.names[s], s));

on(["edit"], () => byId("turn-speaker").replaceChildren(...speakerOptions(speakers())));
on(["edit", "select"], showSelection);
byId("turn-speaker").onchange = ({ target }) => reassign(selected(), Number(target.value));
