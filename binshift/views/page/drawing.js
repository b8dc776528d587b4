// Painting spans and the time axis on canvases, in the colours that the style sheet gives them.

const TICK_SECONDS = [0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400];
const TICK_PIXELS = 72;

/** Read before any painting, since a read after a canvas is resized forces a new layout. */
function measure(canvas) {
  const style = getComputedStyle(canvas);
  const [line, ink, doubt] = ["--line", "--ink", "--doubt"].map((n) => style.getPropertyValue(n));
  return { canvas, height: canvas.clientHeight, colour: style.color, line, ink, doubt };
}

function cleared({ canvas, height }) {
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

function drawRuler(surface) {
  const context = cleared(surface);
  const least = (TICK_PIXELS / view.width) * view.length;
  const tick = TICK_SECONDS.map((seconds) => 1000 * seconds).find((t) => t >= least) ?? least;
  context.font = "11px system-ui, sans-serif";
  context.fillStyle = surface.colour;
  for (let n = Math.ceil(view.start / tick); n * tick < view.start + view.length; n += 1) {
    const x = Math.round(toPixels(n * tick));
    const label = clock(n * tick, tick < 1000);
    if (x + 4 + context.measureText(label).width > view.width) break;
    context.fillRect(x, surface.height - 14, 1, 12);
    context.fillText(label, x + 4, surface.height - 6);
  }
}

/** A doubtful turn is pale with a mark above it, and the selected one is outlined. */
function drawSpans(surface, spans) {
  const context = cleared(surface);
  const [top, height] = [6, surface.height - 11];
  const extent = ({ start, end }) => {
    const left = Math.max(toPixels(start), -5);
    const width = Math.min(toPixels(end), view.width + 5) - left;
    return [left, Math.max(width - 1, 1)]; // a gap shows where turns touch
  };
  const visible = spans.filter((s) => s.end >= view.start && s.start <= view.start + view.length);

  context.fillStyle = surface.line;
  context.fillRect(0, Math.floor(top + height / 2), view.width, 1);
  context.fillStyle = surface.colour;
  for (const span of visible) {
    const [left, width] = extent(span);
    context.globalAlpha = isDoubtful(span) ? 0.45 : 1;
    context.fillRect(left, top, width, height);
  }
  context.globalAlpha = 1;
  context.fillStyle = surface.doubt;
  for (const [left, width] of visible.filter(isDoubtful).map(extent)) {
    context.fillRect(left, top - 4, Math.max(width, 2), 3);
  }
  const chosen = visible.find((span) => span.id === selectedId);
  if (chosen) {
    const [left, width] = extent(chosen);
    context.strokeStyle = surface.ink;
    context.lineWidth = 2;
    context.strokeRect(left - 1, top - 1, width + 2, height + 2);
  }
}
