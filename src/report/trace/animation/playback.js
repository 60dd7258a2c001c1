// The buttons, the slider and the keys. A player follows this script, and calls `startPlayback`.

// At normal speed a run takes this long, unless its steps would then be slower than the limit below.
const RUN_SECONDS = 60;
const MAX_SECONDS_PER_STEP = 3;

// The speeds on offer, as multiples of the normal one.
const SPEEDS = [1 / 256, 1 / 64, 1 / 16, 1 / 4, 1 / 2, 1, 2, 4, 16];

// After a longer wait between two frames, as in a hidden tab, the animation does not catch up.
const MAX_FRAME_MILLISECONDS = 500;

// How many of some items, which are in the order of their times, are not after `now`.
function countUntil(items, now, timeOf = (item) => item.time) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) <= now) low = middle + 1;
    else high = middle;
  }
  return low;
}

function formatDuration(seconds) {
  return seconds < 120 ? `${Number(seconds.toPrecision(2))} s` : `${Math.round(seconds / 60)} min`;
}

// Each choice says how long the whole run takes at that speed.
function offerSpeeds(runSeconds) {
  for (const speed of SPEEDS) {
    const factor = speed < 1 ? `1/${1 / speed}` : speed;
    const textContent = `${factor}× (${formatDuration(runSeconds / speed)})`;
    addElement(byId("speed"), "option", { value: speed, selected: speed === 1, textContent });
  }
}

function changeSpeed(choices) {
  const menu = byId("speed");
  menu.selectedIndex = Math.max(0, Math.min(menu.selectedIndex + choices, SPEEDS.length - 1));
}

// Whether the element that has the focus has its own use for a key.
function usesKey(element, key) {
  if (element.matches("input[type=range]")) return key.startsWith("Arrow") || key === "Home" || key === "End";
  if (element.matches("button, summary")) return key === " ";
  return element.matches("input, select, textarea");
}

function listenToKeys() {
  const press = (id) => () => byId(id).click();
  const actions = new Map([
    [" ", press("play")],
    ["ArrowLeft", press("back")],
    ["ArrowRight", press("step")],
    ["Home", press("restart")],
    ["End", press("end")],
    ["-", () => changeSpeed(-1)],
    ["+", () => changeSpeed(1)],
    ["=", () => changeSpeed(1)],
  ]);
  addEventListener("keydown", (event) => {
    const isShortcutOfBrowser = event.ctrlKey || event.altKey || event.metaKey;
    if (isShortcutOfBrowser || !actions.has(event.key) || usesKey(event.target, event.key)) return;
    event.preventDefault();
    actions.get(event.key)();
  });
}

// Runs the controls, and shows the first moment.
// - `moments` are the times at which a step stops, in order. Several may be equal.
// - `render(now, index)` shows any time from the first moment to the last. The index is that of the latest moment.
// - `counts()` gives what the status says after the time.
// - `writeKey()` fills the key, which depends on how much fits in the picture.
function startPlayback({ moments, render, counts, writeKey }) {
  const start = moments[0];
  const end = moments.at(-1);
  const lastIndex = moments.length - 1;
  const hasWholeTimes = moments.every(Number.isInteger);
  const runSeconds = Math.min(RUN_SECONDS, MAX_SECONDS_PER_STEP * lastIndex);
  const failureTime = Number(byId("failure")?.dataset.time ?? Infinity);
  const slider = byId("position");
  let now = start;
  let index = 0;
  let isPlaying = false;
  let frame;

  function show() {
    isPlaying &&= index < lastIndex;
    render(now, index);
    const time = `time ${formatTime(hasWholeTimes ? Math.floor(now) : now)} of ${formatTime(end)}`;
    byId("status").textContent = [time, ...counts()].join(", ");
    slider.value = now;
    slider.ariaValueText = time;
    byId("failure")?.classList.toggle("reached", now >= failureTime);
    byId("play").textContent = isPlaying ? "Pause" : "Play";
    byId("play").disabled = lastIndex === 0;
    byId("restart").disabled = byId("back").disabled = index === 0 && now === start;
    byId("end").disabled = byId("step").disabled = index === lastIndex;
  }

  function showTime(time) {
    now = Math.min(time, end);
    index = countUntil(moments, now, (moment) => moment) - 1;
    show();
  }

  function stopAtMoment(wanted) {
    isPlaying = false;
    index = wanted;
    now = moments[index];
    show();
  }

  function stopAtTime(time) {
    isPlaying = false;
    if (time > start) showTime(time);
    else stopAtMoment(0);
  }

  function tick(clock, previousClock = clock) {
    if (!isPlaying) return;
    const seconds = Math.min(clock - previousClock, MAX_FRAME_MILLISECONDS) / 1000;
    const next = now + (seconds / runSeconds) * (end - start) * byId("speed").value;
    // A failure may be over in an instant, so the animation stops there.
    if (now < failureTime && failureTime <= next) stopAtTime(failureTime);
    else showTime(next);
    frame = requestAnimationFrame((nextClock) => tick(nextClock, clock));
  }

  function playOrPause() {
    if (index === lastIndex) stopAtMoment(0);
    isPlaying = !isPlaying;
    show();
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(tick);
  }

  function refresh() {
    show();
    byId("key").replaceChildren();
    writeKey();
    scrollLogToEnd();
  }

  byId("play").onclick = playOrPause;
  byId("restart").onclick = () => stopAtMoment(0);
  byId("back").onclick = () => stopAtMoment(moments[index] === now ? index - 1 : index);
  byId("step").onclick = () => stopAtMoment(index + 1);
  byId("end").onclick = () => stopAtMoment(lastIndex);
  for (const button of document.querySelectorAll("#failure button")) {
    button.onclick = () => stopAtTime(Number(button.dataset.time));
  }
  Object.assign(slider, { min: start, max: end });
  // A slider keeps fewer digits than a time has, so its last value may fall just short of the end.
  slider.oninput = () => stopAtTime(slider.valueAsNumber >= end * (1 - 1e-12) ? end : slider.valueAsNumber);
  offerSpeeds(runSeconds);
  listenToKeys();
  addEventListener("resize", refresh);
  refresh();
  return { refresh };
}
