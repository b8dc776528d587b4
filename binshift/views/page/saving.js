// Saving the RTTM, and keeping unsaved edits in the browser's storage until then.

const DRAFT_KEY = `binshift:${byId("data").dataset.digest}`;
let saved = original;

function formatRttm() {
  const recording = rttmName(data.recording);
  const seconds = (time) => (time / 1000).toFixed(3);
  const line = ({ start, end, speaker }) =>
    `SPEAKER ${recording} 1 ${seconds(start)} ${seconds(end - start)} ` +
    `<NA> <NA> ${rttmName(state.names[speaker])} <NA> <NA>\n`;
  return joinedTurns().map(line).join("");
}

function save() {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([formatRttm()], { type: "application/octet-stream" }));
  link.download = `${data.recording}.rttm`;
  link.click();
  saved = state;
  showSaveState();
  announce(`Sent ${link.download} to your downloads`);
}

function showSaveState() {
  const text = state !== saved ? "Unsaved edits" : saved !== original ? "Saved" : "";
  byId("save-state").textContent = text;
}

// The draft outlives a save, because a page can't tell whether its download was cancelled.
function storeDraft() {
  try {
    if (state === original) localStorage.removeItem(DRAFT_KEY);
    else localStorage.setItem(DRAFT_KEY, JSON.stringify(state));
  } catch {
    // The storage is full or forbidden. Leaving the page still asks first.
  }
}

function readDraft() {
  try {
    return JSON.parse(localStorage.getItem(DRAFT_KEY));
  } catch {
    return null;
  }
}

on(["edit"], showSaveState);
on(["edit"], storeDraft);

addEventListener("beforeunload", (event) => {
  document.activeElement.blur(); // takes a name that is still being typed
  if (state !== saved) event.preventDefault();
});
