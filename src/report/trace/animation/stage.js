"use strict";
// What both players draw and write with: a square canvas, the key, the log, and the line about a process.
// Positions and sizes are shares of the canvas's width, and y runs downward.

const byId = (id) => document.getElementById(id);
const stage = byId("stage");
const pen = stage.getContext("2d");
const trace = JSON.parse(stage.dataset.trace);
const { n } = trace;
const processes = [...Array(n).keys()];

const INK = "#222";
const LINK_COLOUR = "#bbb";
const MOVED_COLOUR = "#ffe066";
const CENTRE = [0.5, 0.5];
const LOG_LINES = 60;

// Text is left out rather than drawn smaller than this many pixels.
const MIN_FONT_PIXELS = 8;

// Geometry

// The width of the canvas on the screen, as of the latest drawing.
let stagePixels = stage.clientWidth;

const ofPixels = (pixels) => pixels / stagePixels;
const onCanvas = (position) => position.map((share) => share * stage.width);
const withBorder = (position, border) => position.map((share) => border + (1 - 2 * border) * share);
const between = ([x, y], [u, v], share) => [x + (u - x) * share, y + (v - y) * share];
const distance = ([x, y], [u, v]) => Math.hypot(u - x, v - y);
const towards = (from, to, length) => between(from, to, Math.min(1, length / (distance(from, to) || 1)));

// Drawing

function clearStage() {
  stagePixels = stage.clientWidth || 1;
  stage.width = stage.height = Math.round(stagePixels * devicePixelRatio);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
}

// Fills and outlines the current path. The thickness and the dashes are in pixels.
function paint({ fill, outline, thickness = 1, dashes = [] }) {
  if (fill) {
    pen.fillStyle = fill;
    pen.fill();
  }
  if (outline) {
    pen.strokeStyle = outline;
    pen.lineWidth = thickness * devicePixelRatio;
    pen.setLineDash(dashes.map((length) => length * devicePixelRatio));
    pen.stroke();
  }
}

function disc(centre, radius, style) {
  pen.beginPath();
  pen.arc(...onCanvas(centre), radius * stage.width, 0, 2 * Math.PI);
  paint(style);
}

function polygon(corners, style) {
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...onCanvas(corner));
  if (corners.length > 2) pen.closePath();
  paint(style);
}

const line = (from, to, colour, style = {}) => polygon([from, to], { outline: colour, ...style });

// A triangle from the middle of its base to its tip.
function arrowhead([x, y], tip, style) {
  const acrossX = 0.45 * (tip[1] - y);
  const acrossY = 0.45 * (x - tip[0]);
  polygon([tip, [x + acrossX, y + acrossY], [x - acrossX, y - acrossY]], style);
}

function setFont(size) {
  pen.font = `${size * stage.width}px sans-serif`;
}

function label(centre, text, size, colour) {
  setFont(size);
  pen.fillStyle = colour;
  pen.fillText(text, ...onCanvas(centre));
}

// The size at which a text of this many characters fits in a process, or 0 if that is too small to read.
function sizeInside(radius, length) {
  const size = Math.min(1.1 * radius, (2.9 * radius) / length);
  return size >= ofPixels(MIN_FONT_PIXELS) ? size : 0;
}

// The numbers of the processes

const numberSize = () => Math.max(0.022, ofPixels(10));

// A circle has its numbers outside it, as many as fit. Any other drawing has them only if all fit.
const hasNumbers = (isCircle, radius) => isCircle || radius >= 0.7 * numberSize();

// They keep clear of the centres of their processes by the `clearance`.
function drawNumbers(positions, isCircle, clearance) {
  const size = numberSize();
  const offset = clearance + 0.7 * size;
  if (isCircle) {
    const stride = [1, 2, 5, 10, 20, 50, 100].find((stride) => n / stride <= 40);
    for (const process of processes.filter((process) => process % stride === 0 && process + stride / 2 < n)) {
      label(towards(positions[process], CENTRE, -offset - 0.3 * size), process, size, "#555");
    }
  } else {
    positions.forEach(([x, y], process) => label([x + 0.72 * offset, y - 0.72 * offset], process, size, "#555"));
  }
}

// The texts beside the picture

function addElement(parent, tag, properties) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// A sample has a `shape` that is a class of the style sheet, a `style` of its own, and a `sign` in it.
function addKeyEntry(text, sample) {
  const entry = addElement(byId("key"), "span", { className: "entry" });
  if (sample) {
    addElement(entry, "i", { className: sample.shape ?? "", style: sample.style, textContent: sample.sign ?? "" });
  }
  entry.append(text);
  entry.after(" ");
  return entry;
}

const haloSample = (colour) => ({ style: `background: ${colour}; border-color: ${colour}` });

// A bar that runs through some colours, between the values at its ends.
function addKeyScale(low, colours, high) {
  const style = `background: linear-gradient(to right, ${colours}); width: 6em; border-radius: 0`;
  addKeyEntry(high, { style }).prepend(`${low} `);
}

// A time has as many digits as in the text of a trace.
const formatTime = (time) => String(Number(time.toPrecision(4 + Math.floor(Math.log10(Math.max(time, 1))))));

// How many lines the log has had so far, or -1 before it is written.
let logLength = -1;

// Shows the last of the first `length` lines. `lineAt(index)` gives the `text` of one, and any class as its `style`.
// When the run `isOver`, a last line says how it ended.
function writeLog(length, isOver, lineAt) {
  const lengthWithEnding = length + Number(isOver);
  if (lengthWithEnding === logLength) return;
  logLength = lengthWithEnding;
  const log = byId("log");
  log.replaceChildren();
  for (let index = Math.max(0, length - LOG_LINES); index < length; index++) {
    const { text, style } = lineAt(index);
    addElement(log, "div", { textContent: text, className: style ?? "" });
  }
  if (isOver) addElement(log, "div", { textContent: byId("ending").textContent, className: "ending" });
  scrollLogToEnd();
}

function scrollLogToEnd() {
  byId("log").scrollTop = byId("log").scrollHeight;
}

// The process under the pointer, if any.
let pointedAt;

// `describe(process)` says all that is known of a process.
function writeDetail(describe) {
  byId("detail").textContent =
    pointedAt === undefined ? "Point at a process to read about it." : `Process ${pointedAt}: ${describe(pointedAt)}`;
}

// Makes the pointer choose the nearest process within `reach`. `getPositions()` gives their present positions.
function followPointer(getPositions, reach, describe) {
  stage.onpointermove = stage.onpointerdown = (event) => {
    const pointer = [event.offsetX, event.offsetY].map(ofPixels);
    const distances = getPositions().map((position) => distance(position, pointer));
    const least = Math.min(...distances);
    pointedAt = least <= Math.max(reach, ofPixels(12)) ? distances.indexOf(least) : undefined;
    writeDetail(describe);
  };
}
