// Plays a history of variables on its graph, with `stage.js` and `playback.js`.

const { variables } = trace;
const steps = trace.steps.map(([time, moves, movers, isMeeting, corrupted, changes, watches]) => ({
  time, moves, movers, isMeeting, corrupted, changes, watches,
}));
const shownChoice = byId("shown");

const NO_VALUE = -1;
const CORRUPTED_COLOUR = "#ff8fa3";

// Round the graph there is this much room, for the numbers of the processes.
const BORDER = 0.04;
const positions = trace.positions.map((position) => withBorder(position, BORDER));
const radius = (1 - 2 * BORDER) * trace.radius;

// The marks round a process stay visible however small it is.
const ringRadius = Math.max(1.25 * radius, 0.007);
const haloRadius = Math.max(1.55 * radius, 0.011);

// The index of the step that is shown, and the values after it by variable and process.
let current = Infinity;
let values;

function goTo(index) {
  if (index < current) {
    values = variables.map((variable) => [...variable.first]);
    current = 0;
  }
  while (current < index) {
    current += 1;
    for (const [variable, process, value] of steps[current].changes) values[variable][process] = value;
  }
}

// Values and their colours

const shownIndex = () => Number(shownChoice.value);

// The neighbour variable that is drawn as arrows: the one that colours the processes, or else the first. It may be -1.
function pointerIndex() {
  const isPointer = (variable) => variable.kind === "neighbour";
  return isPointer(variables[shownIndex()]) ? shownIndex() : variables.findIndex(isPointer);
}

function formatValue({ kind, names }, value) {
  if (kind === "names") return names[value];
  if (kind === "truth") return value === NO_VALUE ? "undefined" : String(value === 1);
  if (kind === "neighbour" && value === NO_VALUE) return "none";
  return String(value);
}

// The class that decides the colour of a value, as in `palette.rs`. The sides are none, left and right, from 0.
function classOf(classing, process, value) {
  if (classing === "value") return value;
  if (value === NO_VALUE) return 0;
  const right = trace.isRing ? (process + 1) % n : process + 1;
  return classing === "side" && value === right ? 2 : 1;
}

function paintOf(process) {
  const { categories, scale, classing } = variables[shownIndex()];
  const value = values[shownIndex()][process];
  const category = categories.find((category) => category.class === classOf(classing, process, value));
  if (category) return category.paint;
  const share = (value - scale.low) / (scale.high - scale.low) || 0;
  return trace.scale[Math.round(share * (trace.scale.length - 1))];
}

// The variables that are written in the processes: the first choice that has room, with the size of its text.
// Arrows show a neighbour, and the colour shows a truth value that is alone.
function chooseLabels() {
  const isWritten = (index) => variables[index].kind !== "neighbour";
  const state = [...variables.keys()].filter((index) => variables[index].isState && isWritten(index));
  for (const indices of [state, [shownIndex()].filter(isWritten)]) {
    const addsNothing = indices.every((index) => index === shownIndex() && variables[index].kind === "truth");
    const size = sizeInside(radius, longestLabel(indices));
    if (!addsNothing && size) return { indices, size };
  }
  return { indices: [] };
}

function labelOf(index, value) {
  const text = formatValue(variables[index], value);
  return variables[index].kind === "truth" ? text[0].toUpperCase() : text;
}

// The most characters that a label of these variables can have, commas included.
function longestLabel(indices) {
  const longestOf = (index) => {
    const { names, categories, scale } = variables[index];
    const extremes = scale ? [scale.low, scale.high] : categories.map((category) => category.class);
    return Math.max(...(names ?? extremes.map((value) => labelOf(index, value))).map((text) => text.length));
  };
  return indices.reduce((length, index) => length + longestOf(index) + 1, -1);
}

// Drawing

function arrow(from, to) {
  const tip = towards(positions[to], positions[from], ringRadius);
  const base = towards(tip, positions[from], Math.max(0.7 * radius, 0.006));
  line(towards(positions[from], positions[to], radius), base, INK, { thickness: radius > 0.012 ? 2 : 1 });
  arrowhead(base, tip, { fill: INK });
}

function ring(process) {
  disc(positions[process], ringRadius, { outline: INK, thickness: Math.max(0.12 * radius * stagePixels, 1) });
}

function drawMoves({ movers, isMeeting, corrupted }) {
  if (isMeeting) line(positions[movers[0]], positions[movers[1]], MOVED_COLOUR, { thickness: 4 });
  for (const process of movers) disc(positions[process], haloRadius, { fill: MOVED_COLOUR });
  for (const process of corrupted) disc(positions[process], haloRadius, { fill: CORRUPTED_COLOUR });
}

function drawProcesses(labels) {
  const hasOutline = radius > ofPixels(3);
  for (const process of processes) {
    const { fill, ink } = paintOf(process);
    disc(positions[process], radius, { fill, outline: hasOutline ? "#888" : fill });
    const texts = labels.indices.map((index) => labelOf(index, values[index][process]));
    if (texts.length) label(positions[process], texts.join(","), labels.size, ink);
  }
}

function draw() {
  clearStage();
  for (const [from, to] of trace.links) line(positions[from], positions[to], LINK_COLOUR);
  drawMoves(steps[current]);
  values[pointerIndex()]?.forEach((neighbour, process) => neighbour !== NO_VALUE && arrow(process, neighbour));
  drawProcesses(chooseLabels());
  processes.filter((process) => values[trace.enabled]?.[process] === 1).forEach(ring);
  if (hasNumbers(trace.isRing, radius)) drawNumbers(positions, trace.isRing, haloRadius);
}

// The texts round the drawing

function writeKey() {
  const shown = variables[shownIndex()];
  for (const { paint, meaning } of shown.categories) addKeyEntry(meaning, { style: `background: ${paint.fill}` });
  if (shown.scale) {
    const colours = trace.scale.map((paint) => paint.fill);
    addKeyScale(formatValue(shown, shown.scale.low), colours, formatValue(shown, shown.scale.high));
  }
  if (trace.enabled !== null) addKeyEntry("enabled", { style: `border: 2px solid ${INK}` });
  addKeyEntry(steps.some((step) => step.isMeeting) ? "have just met" : "has just moved", haloSample(MOVED_COLOUR));
  if (steps.some((step) => step.corrupted.length)) addKeyEntry("corrupted", haloSample(CORRUPTED_COLOUR));
  if (trace.links.length) addKeyEntry("link", { shape: "line", style: `border-color: ${LINK_COLOUR}` });
  if (pointerIndex() >= 0) addKeyEntry(`→ to its ${variables[pointerIndex()].name}`);
  const written = chooseLabels().indices.map((index) => variables[index].name);
  if (written.length) addKeyEntry(`inside a process: ${written.join(", ")}`);
  if (hasNumbers(trace.isRing, radius)) addKeyEntry("beside a process: its number, which the log uses");
}

function describeProcess(process) {
  const describe = (variable, index) => `${variable.name} = ${formatValue(variable, values[index][process])}`;
  return variables.map(describe).join(", ");
}

function counts() {
  const watches = trace.watches.map((name, index) => `${name} = ${steps[current].watches[index]}`);
  if (trace.enabled === null) return watches;
  return [`${values[trace.enabled].filter((value) => value === 1).length} enabled`, ...watches];
}

function lineAt(index) {
  const { time, moves, corrupted } = steps[index];
  return { text: `time ${formatTime(time)}: ${moves}`, style: corrupted.length ? "incident" : "" };
}

// What the picture on the canvas was drawn for. Between two steps there is nothing new to draw.
let drawnFor;

function render(_, index) {
  const wanted = String([index, shownIndex(), stage.clientWidth, devicePixelRatio]);
  if (wanted === drawnFor) return;
  drawnFor = wanted;
  goTo(index);
  draw();
  writeDetail(describeProcess);
  writeLog(index + 1, index === steps.length - 1, lineAt);
}

shownChoice.onchange = startPlayback({ moments: steps.map((step) => step.time), render, counts, writeKey }).refresh;
followPointer(() => positions, 2 * haloRadius, describeProcess);
