// The speakers and turns, the edits that change them, and undo. A state is never changed in place.
//
// names: by speaker number; null once a speaker has been merged into another.
// turns: in order of their starts. A turn keeps its `id`; the parts of a split one share `origin`.

const DOUBTFUL_BELOW = 0.8;

const original = {
  names: data.speakers,
  turns: data.turns.map((turn, id) => ({ ...turn, id, origin: id, checked: false })),
};
let state = original;
const undoable = [];
const redoable = [];

const isDoubtful = (turn) => !turn.checked && (turn.confidence ?? 1) < DOUBTFUL_BELOW;
const speakers = () => [...state.names.keys()].filter((speaker) => state.names[speaker] !== null);

/** RTTM's fields end at white space, and ";;" starts a comment. */
const rttmName = (name) => name.replace(/[\s\p{Cc}]|^;(?=;)/gu, "_");
const speakerNamed = (name) => speakers().find((s) => rttmName(state.names[s]) === rttmName(name));

function edit(description, changes) {
  undoable.push({ description, state });
  redoable.length = 0;
  state = { ...state, ...changes };
  emit("edit");
  announce(description);
}

function travel(from, to, verb) {
  const step = from.pop();
  to.push({ description: step.description, state });
  state = step.state;
  emit("edit");
  announce(`${verb}: ${step.description}`);
}

const undo = () => travel(undoable, redoable, "Undone");
const redo = () => travel(redoable, undoable, "Redone");

function replaced(turn, ...parts) {
  const turns = state.turns.flatMap((other) => (other === turn ? parts : other));
  return turns.sort((a, b) => a.start - b.start || a.id - b.id);
}

function rename(speaker, name) {
  edit(`Renamed ${state.names[speaker]} to ${name}`, { names: state.names.with(speaker, name) });
}

function merge(speaker, target) {
  const moved = (turn) => (turn.speaker === speaker ? { ...turn, speaker: target } : turn);
  edit(`Merged ${state.names[speaker]} into ${state.names[target]}`, {
    names: state.names.with(speaker, null),
    turns: state.turns.map(moved),
  });
}

function reassign(turn, speaker, names = state.names) {
  const turns = replaced(turn, { ...turn, speaker, checked: true });
  edit(`Gave the turn at ${clock(turn.start)} to ${names[speaker]}`, { names, turns });
}

function reassignToNewSpeaker(turn) {
  let number = speakers().length + 1;
  while (speakerNamed(`speaker${number}`) !== undefined) number += 1;
  reassign(turn, state.names.length, [...state.names, `speaker${number}`]);
}

function confirmTurn(turn) {
  const turns = replaced(turn, { ...turn, checked: true });
  edit(`Confirmed the turn at ${clock(turn.start)}`, { turns });
}

/** The later part keeps the id, and so stays selected. */
function split(turn, time) {
  const earlier = { ...turn, end: time, id: state.turns.length };
  const turns = replaced(turn, earlier, { ...turn, start: time });
  edit(`Split the turn at ${clock(time, true)}`, { turns });
}

/** The turns, with those of one speaker joined where edits have made them overlap. */
function joinedTurns() {
  const joined = [];
  const latest = new Map();
  for (const { start, end, speaker } of state.turns) {
    const last = latest.get(speaker);
    if (last && start < last.end) {
      last.end = Math.max(last.end, end);
    } else {
      joined.push({ start, end, speaker });
      latest.set(speaker, joined.at(-1));
    }
  }
  return joined;
}
