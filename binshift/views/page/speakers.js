// A speaker's label: the name to type in, the speaking time, and merging.

function speakerRow(speaker) {
  const row = fromTemplate("speaker-lane");
  const field = row.querySelector(".name");
  paint(row, speaker);
  row.querySelector(".merge").onclick = () => askToMerge(speaker);
  field.onblur = () => takeName(speaker, field);
  field.onkeydown = (event) => {
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Escape") field.value = state.names[speaker];
    field.blur();
  };
  return row;
}

/** Another speaker's name offers to merge the two. */
function takeName(speaker, field) {
  const name = field.value.trim();
  const previous = state.names[speaker];
  if (!previous) return; // an undo has just removed the speaker
  const namesake = speakerNamed(name) ?? speaker;
  field.value = previous;
  if (!name || name === previous.trim()) return;
  if (namesake === speaker) rename(speaker, name);
  else askToMerge(speaker, namesake);
}

function askToMerge(speaker, suggestion) {
  const others = speakers().filter((other) => other !== speaker);
  const menu = byId("merge-target");
  byId("merge-title").textContent = `Merge ${state.names[speaker]}`;
  menu.replaceChildren(...speakerOptions(others));
  menu.value = suggestion ?? others[0];
  byId("merge-accept").onclick = () => merge(speaker, Number(menu.value));
  byId("merge").showModal();
}

function speakingTimes() {
  const times = state.names.map(() => 0);
  for (const { start, end, speaker } of joinedTurns()) times[speaker] += end - start;
  return times;
}

function labelRow(row, speaker, times) {
  const name = state.names[speaker];
  const total = times.reduce((sum, time) => sum + time, 0);
  const share = Math.round((100 * times[speaker]) / (total || 1));
  const [field, time, button] = row.querySelector(".label").children;
  field.value = field.title = name;
  field.setAttribute("aria-label", `Name of speaker ${speakers().indexOf(speaker) + 1}`);
  time.textContent = `${clock(times[speaker] + 500)} · ${share}%`; // to the nearest second
  button.setAttribute("aria-label", `Merge ${name}`);
  button.hidden = speakers().length < 2;
}

on(["edit"], () => {
  const doubtful = state.turns.filter(isDoubtful).length;
  const parts = [
    clock(data.duration),
    state.turns.length ? count(speakers().length, "speaker") : "no speech",
    state.turns.length && count(state.turns.length, "turn"),
    doubtful && `${doubtful} doubtful`,
    data.comparison && data.comparison.summary + (state === original ? "" : ", before your edits"),
  ];
  byId("summary").textContent = parts.filter(Boolean).join(" · ");
});
