// The audio and its controls. The playhead moves without audio too, so editing always works.

const DURATION_TOLERANCE = 2000;
const audio = byId("audio");
let playhead = 0;
let stopAt = Infinity;
let playerFrame = 0;

const hasAudio = () => audio.readyState > 0 && !audio.error;
const beyondAudio = () => playhead >= audio.duration * 1000;

function movePlayhead(time) {
  playhead = clamp(Math.round(time), 0, data.duration);
  byId("position").value = playhead / 1000;
  byId("position").setAttribute("aria-valuetext", clock(playhead));
  byId("clock").textContent = `${clock(playhead)} / ${clock(data.duration)}`;
  emit("time");
}

function seek(time) {
  stopAt = Infinity;
  movePlayhead(time);
  if (beyondAudio()) audio.pause();
  if (hasAudio()) audio.currentTime = playhead / 1000;
}

function play() {
  // A pause rejects a play that hasn't begun; real failures raise the "error" event.
  if (hasAudio()) audio.play().catch(() => {});
}

function listen(start, end = Infinity) {
  seek(start);
  stopAt = end;
  if (!beyondAudio()) play(); // there, playing would start again from the top
}

function togglePlay() {
  if (audio.paused) play();
  else audio.pause();
}

function followAudio() {
  if (audio.paused) return;
  const time = Math.min(audio.currentTime * 1000, stopAt);
  if (time === stopAt) {
    audio.pause();
    stopAt = Infinity;
  }
  movePlayhead(time);
  cancelAnimationFrame(playerFrame);
  playerFrame = requestAnimationFrame(followAudio);
}

function showAudioProblem(message) {
  byId("audio-notice").hidden = !message;
  byId("audio-problem").textContent = message;
}

audio.ontimeupdate = followAudio; // a hidden tab gets no animation frames
audio.onplay = audio.onpause = audio.onemptied = () => {
  byId("play").textContent = audio.paused ? "Play" : "Pause";
  followAudio();
};
audio.onerror = () => {
  showAudioProblem("The audio has moved, or this browser can't play its format.");
};
audio.onloadedmetadata = () => {
  const length = audio.duration * 1000;
  const differs = Number.isFinite(length) && Math.abs(length - data.duration) > DURATION_TOLERANCE;
  const lengths = `This audio lasts ${clock(length)}, but the timeline ${clock(data.duration)}.`;
  showAudioProblem(differs ? lengths : "");
  seek(playhead);
};

byId("position").max = Math.ceil(data.duration / 1000);
byId("position").oninput = ({ target }) => seek(target.value * 1000);
byId("speed").onchange = ({ target }) => {
  audio.playbackRate = audio.defaultPlaybackRate = Number(target.value);
};
byId("audio-file").onchange = ({ target }) => {
  if (target.files.length) audio.src = URL.createObjectURL(target.files[0]);
};

if (data.audio) audio.src = data.audio;
else showAudioProblem("This page has no link to its audio.");
