// The part of the recording that the lanes show, and how the pointer moves it.

const SHORTEST_VIEW = 2000;
const DRAG_PIXELS = 4;
const WHEEL_PIXELS_TO_DOUBLE = 200;
const wholeLength = Math.max(data.duration, SHORTEST_VIEW);
const view = { start: 0, length: wholeLength, width: 1 };

const toPixels = (time) => ((time - view.start) / view.length) * view.width;
const inView = (time) => view.start <= time && time <= view.start + view.length;

function pointerTime(event) {
  const x = event.clientX - byId("ruler").getBoundingClientRect().left;
  return view.start + (x / view.width) * view.length;
}

function pan(start) {
  view.start = clamp(start, 0, wholeLength - view.length);
  emit("view");
}

/** Magnify by `factor`. The time `anchor` keeps its place. */
function zoom(factor, anchor = inView(playhead) ? playhead : view.start + view.length / 2) {
  const place = (anchor - view.start) / view.length;
  view.length = clamp(view.length / factor, SHORTEST_VIEW, wholeLength);
  pan(anchor - place * view.length);
}

/** Dragging a canvas pans, and clicking it calls `onClick` with the time. */
function watchPointer(canvas, onClick) {
  let drag = null;
  canvas.onpointerdown = (event) => {
    drag = { x: event.clientX, start: view.start, moved: false };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    drag.moved ||= Math.abs(event.clientX - drag.x) > DRAG_PIXELS;
    if (drag.moved) pan(drag.start - ((event.clientX - drag.x) / view.width) * view.length);
  };
  canvas.onclick = (event) => {
    if (!drag?.moved) onClick(pointerTime(event));
  };
}

byId("timeline").onwheel = (event) => {
  const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (event.ctrlKey || event.metaKey) {
    zoom(2 ** (-event.deltaY / WHEEL_PIXELS_TO_DOUBLE), pointerTime(event));
  } else if (sideways) {
    pan(view.start + ((event.deltaX || event.deltaY) / view.width) * view.length);
  } else {
    return;
  }
  event.preventDefault();
};

// The view follows the playhead, unless it was moved away while the audio played on.
let previousPlayhead = 0;
on(["time"], () => {
  if (!inView(playhead) && (inView(previousPlayhead) || audio.paused)) reveal();
  previousPlayhead = playhead;
});
audio.onseeking = () => inView(playhead) || reveal();

function reveal() {
  pan(playhead - view.length / 10);
}

new ResizeObserver(([{ contentRect }]) => {
  view.width = Math.max(contentRect.width, 1);
  emit("view");
}).observe(byId("overlay"));
