// The recording's data, and helpers for all the scripts. Times are in milliseconds.

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const data = JSON.parse(byId("data").textContent);

// The parts tell each other of four things: "edit", "select", "time" and "view".
const events = new EventTarget();
const emit = (name) => events.dispatchEvent(new Event(name));

function on(names, listener) {
  for (const name of names) events.addEventListener(name, listener);
}

/** Show a message, which screen readers also speak. */
function announce(message) {
  byId("status").textContent = message;
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

/** The time that two spans share, or if they share none, minus the gap between them. */
const overlap = (a, b) => Math.min(a.end, b.end) - Math.max(a.start, b.start);

function nearest(spans, target) {
  const better = (best, span) => (overlap(span, target) > overlap(best, target) ? span : best);
  return spans.reduce(better, spans[0]);
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(item[key])) groups.set(item[key], []);
    groups.get(item[key]).push(item);
  }
  return groups;
}

/** 2:03 or 1:02:03, and with `tenths` 2:03.4. */
function clock(time, tenths = false) {
  const part = (unit, base) => Math.floor(time / unit) % base;
  const padded = (unit) => String(part(unit, 60)).padStart(2, "0");
  const hours = Math.floor(time / 3_600_000);
  const minutes = hours ? `${hours}:${padded(60_000)}` : part(60_000, 60);
  return `${minutes}:${padded(1000)}${tenths ? `.${part(100, 10)}` : ""}`;
}

// Neighbours lie far apart, and red, the colour of errors, comes last. Later rounds are shifted.
const HUES = [250, 65, 165, 330, 210, 115, 290, 20];
const HUE_SHIFT = 13;

function paint(element, speaker) {
  if (speaker === null) return;
  const round = Math.floor(speaker / HUES.length);
  element.style.setProperty("--hue", HUES[speaker % HUES.length] + HUE_SHIFT * round);
}

/** Bring an element into its pane's sight. Unlike scrollIntoView, this never moves the page. */
function scrollWithin(pane, element, coveredTop = 0) {
  const [outer, inner] = [pane.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top + coveredTop || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max(coveredTop, outer.height / 4);
  }
}
