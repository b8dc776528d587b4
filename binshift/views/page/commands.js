// What the buttons and keys do, and the start of the page.

const SKIP = 5000;

const anyTurn = () => state.turns.length > 0;
const anyDoubt = () => state.turns.some(isDoubtful);
const canSplit = (turn = selected()) => turn && turn.start < playhead && playhead < turn.end;
const canMerge = () => selected() && speakers().length > 1;

function typeName() {
  const field = speakerLanes.get(selected().speaker).row.querySelector(".name");
  field.focus();
  field.select();
}

function newSpeaker() {
  reassignToNewSpeaker(selected());
  typeName();
}

const command = (key, help, run, possible = () => true) => ({ key, help, run, possible });
const commands = {
  play: command("Space", "Play or pause", togglePlay),
  back: command("←", "Back a few seconds", () => seek(playhead - SKIP)),
  forward: command("→", "On a few seconds", () => seek(playhead + SKIP)),
  next: command("N", "Next turn", () => step(1), anyTurn),
  previous: command("P", "Previous turn", () => step(-1), anyTurn),
  again: command("A", "The turn again", () => listen(selected().start, selected().end), selected),
  nextDoubtful: command("D", "Next doubtful turn", () => step(1, isDoubtful), anyDoubt),
  nextError: command("E", "Next error against the reference", nextError, () => errorSpans.length),
  confirm: command("C", "Confirm the turn's speaker", () => confirmTurn(selected()), selected),
  reassign: command("1…9", "Give the turn to the speaker of that lane", reassignToLane, selected),
  newSpeaker: command("0", "Give the turn to a new speaker", newSpeaker, selected),
  split: command("S", "Split at the playhead", () => split(selected(), playhead), canSplit),
  rename: command("R", "Rename the turn's speaker", typeName, selected),
  merge: command("M", "Merge the turn's speaker", () => askToMerge(selected().speaker), canMerge),
  zoomIn: command("+", "Zoom in", () => zoom(2)),
  zoomOut: command("-", "Zoom out", () => zoom(1 / 2)),
  zoomFit: command("F", "Fit the whole recording", () => zoom(view.length / wholeLength)),
  undo: command("Ctrl+Z", "Undo", undo, () => undoable.length),
  redo: command("Ctrl+Y", "Redo", redo, () => redoable.length),
  save: command("Ctrl+S", "Save the RTTM", save),
  help: command("?", "Show the keys", () => byId("help").showModal()),
};

function reassignToLane({ key }) {
  const speaker = speakers()[key - 1];
  if (speaker !== undefined) reassign(selected(), speaker);
}

function keyName({ key, ctrlKey, metaKey, shiftKey }) {
  const aliases = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", "=": "+" };
  const name = /^[1-9]$/.test(key) ? "1…9" : (aliases[key] ?? key.toUpperCase());
  if (!ctrlKey && !metaKey) return name;
  return name === "Z" && shiftKey ? "Ctrl+Y" : `Ctrl+${name}`;
}

/** Whether the focused control needs this key itself. */
function keepsKey(control, key) {
  if (control.closest("dialog")) return true;
  if (control.matches(".name")) return key !== "Ctrl+S";
  if (control.matches("select")) return !key.startsWith("Ctrl+");
  return key === "Space" && control.matches("button, [type=checkbox], [type=file]");
}

addEventListener("keydown", (event) => {
  const key = keyName(event);
  const found = Object.values(commands).find((candidate) => candidate.key === key);
  if (!found || event.altKey || keepsKey(event.target, key)) return;
  event.preventDefault();
  if (event.target.matches(".name")) event.target.blur(); // takes the name before saving
  if (found.possible()) found.run(event);
});

for (const button of document.querySelectorAll("[data-command]")) {
  const { key, help, run, possible } = commands[button.dataset.command];
  button.title = `${help} (${key})`;
  button.onclick = (event) => {
    if (event.detail) button.blur(); // after a click with the mouse, Space should still play
    if (possible()) run();
  };
  // Not `disabled`, which would drop the keyboard's focus.
  on(["edit", "select", "time"], () => button.setAttribute("aria-disabled", !possible()));
}

for (const { key, help } of Object.values(commands)) {
  const entry = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  byId("keys").append(entry("dt", key), entry("dd", help));
}

document.querySelector("[data-command=nextError]").hidden = !data.comparison;
document.querySelector("[data-command=nextDoubtful]").hidden = !anyDoubt();
document.title = byId("title").textContent = data.recording;

const draft = readDraft();
if (draft) edit("Restored your earlier edits; Undo discards them", draft);
else emit("edit");
movePlayhead(0);
