// The transcript, a paragraph a turn. Without a transcript, the list of turns.

const PARAGRAPHS_PER_BLOCK = 40;
const hasText = data.passages.length > 0;
let paragraphs = [];
let passages = [];
let playingPassage = null;

/** The passages with their turns, in runs of one turn. A split turn's go to the nearer part. */
function passageRuns() {
  if (!hasText) {
    const length = ({ start, end }) => `${((end - start) / 1000).toFixed(1)} s`;
    return state.turns.map((turn) => ({ turn, run: [{ ...turn, text: length(turn) }] }));
  }
  const parts = groupBy(state.turns, "origin");
  const runs = [];
  for (const passage of data.passages) {
    const turn = nearest(parts.get(passage.origin) ?? [], passage);
    if (turn && runs.at(-1)?.turn === turn) runs.at(-1).run.push(passage);
    else runs.push({ turn, run: [passage] });
  }
  return runs;
}

function newParagraph(key, run) {
  const row = fromTemplate("paragraph");
  const [start, who, text, badge] = row.children;
  const paragraph = { key, row, who, badge };
  start.textContent = clock(run[0].start);
  paragraph.passages = run.map((passage) => {
    const element = document.createElement("span");
    element.textContent = passage.text;
    text.append(element, " ");
    return { start: passage.start, end: passage.end, element };
  });
  row.onclick = ({ target }) => {
    if (!getSelection().isCollapsed && row.contains(getSelection().focusNode)) return; // copying
    listen((paragraph.passages.find(({ element }) => element === target) ?? run[0]).start);
    select(paragraph.turn);
  };
  return paragraph;
}

/** Touches only what has changed: a long recording has thousands of paragraphs. */
function labelParagraph(paragraph, turn) {
  const name = turn ? state.names[turn.speaker] : "";
  if (paragraph.turn === turn && paragraph.name === name) return;
  Object.assign(paragraph, { turn, name });
  paragraph.who.textContent = name;
  paragraph.badge.hidden = !(turn && isDoubtful(turn));
  paint(paragraph.who, turn?.speaker ?? null);
}

function fillBlocks() {
  for (let n = 0; n < paragraphs.length; n += PARAGRAPHS_PER_BLOCK) {
    const block = Object.assign(document.createElement("div"), { className: "block" });
    block.append(...paragraphs.slice(n, n + PARAGRAPHS_PER_BLOCK).map(({ row }) => row));
    byId("transcript").append(block);
  }
}

/** The blocks stay as they are, so that the reader keeps their place. */
function insertNewParagraphs() {
  paragraphs.forEach(({ row }, n) => {
    if (row.isConnected) return;
    if (n) paragraphs[n - 1].row.after(row);
    else byId("transcript").firstChild.prepend(row);
  });
}

function updateTranscript() {
  const unused = new Map(paragraphs.map((paragraph) => [paragraph.key, paragraph]));
  let first = 0;
  paragraphs = passageRuns().map(({ turn, run }) => {
    const key = hasText ? `${first} ${run.length}` : `${turn.id} ${turn.start} ${turn.end}`;
    const paragraph = unused.get(key) ?? newParagraph(key, run);
    unused.delete(key);
    first += run.length;
    labelParagraph(paragraph, turn);
    return paragraph;
  });
  for (const { row } of unused.values()) row.remove();
  if (byId("transcript").hasChildNodes()) insertNewParagraphs();
  else fillBlocks();
  passages = paragraphs.flatMap((paragraph) => paragraph.passages);
}

function markSelectedParagraphs() {
  for (const { row, turn } of paragraphs) row.classList.toggle("selected", turn?.id === selectedId);
}

function followTranscript() {
  const passage = passages.findLast(({ start }) => start <= playhead) ?? passages[0];
  passage?.element.classList.toggle("playing", passage.start <= playhead && playhead < passage.end);
  if (passage === playingPassage) return;
  playingPassage?.element.classList.remove("playing");
  playingPassage = passage;
  if (passage && byId("follow").checked) scrollToPassage(passage);
}

/** A far block's height is a guess until it has been in sight, so aim again after each frame. */
function scrollToPassage(passage, attempts = 3) {
  if (passage !== playingPassage || !attempts) return;
  scrollWithin(byId("transcript"), passage.element);
  requestAnimationFrame(() => scrollToPassage(passage, attempts - 1));
}

if (!hasText) byId("transcript-title").textContent = "Turns";
on(["edit"], updateTranscript);
on(["edit", "select"], markSelectedParagraphs);
on(["time"], followTranscript);
