// Draws the messages, and explains their marks in the key.
//
// A message is an arrow in the colour of its kind. It keeps to the right of its link, so that the two directions do not
// hide each other, and its text stands beside it where there is room.

const KIND_COLOURS = [INK, "#0072b2", "#007a5a", "#b35900", "#b0256b", "#7a7a00", "#00a0b0", "#7a4b3a"];
const OTHER_KINDS_COLOUR = "#888";
const OVERTAKING_HALO = "#dcc2f5";

// With more messages on their way than this, only the tokens and those in an overtaking or a loss get texts.
const MAX_LABELLED = 40;

// A longer text is cut down to its kind. The log has it all.
const MAX_LABEL_LENGTH = 44;

const LABEL_PIXELS = 12;

// A message is seen to have left, even at the moment at which it is sent.
const FIRST_SHARE = 0.12;

const kinds = [...new Set(messages.map((message) => message.kind))];
const colourOfKind = (kind) => KIND_COLOURS[kinds.indexOf(kind)] ?? OTHER_KINDS_COLOUR;
const arrowSize = () => Math.min(ofPixels(13), Math.max(0.8 * radius, ofPixels(7)));

const isOvertaken = (message) => message.overtakenFrom <= state.time;
const isInOvertaking = (message) => message.overtakes || isOvertaken(message);
const isGone = (message) => message.isLost && state.time >= lostAt(message);

// Where a message is after a `share` of its way, with unit vectors that point `ahead` and to the `right`.
function locate({ from, to, lane }, share) {
  const sender = state.positions[from];
  // A message from a process to itself comes down on it from above.
  const origin = from === to ? [sender[0], sender[1] - 3 * radius] : sender;
  const receiver = state.positions[to];
  const length = distance(origin, receiver) || 1;
  const ahead = [(receiver[0] - origin[0]) / length, (receiver[1] - origin[1]) / length];
  const right = [-ahead[1], ahead[0]];
  const clearance = Math.min((radius + 0.5 * arrowSize()) / length, 0.3);
  const onLink = between(origin, receiver, clearance + (1 - 2 * clearance) * share);
  return { position: shifted(onLink, right, (0.45 + 1.4 * lane) * arrowSize()), ahead, right };
}

const shifted = ([x, y], [across, down], length) => [x + across * length, y + down * length];

function locateInFlight(message) {
  const share = (state.time - message.time) / (message.arrives - message.time);
  return locate(message, FIRST_SHARE + (1 - FIRST_SHARE) * (isGone(message) ? LOST_AT_SHARE : share));
}

function drawCross([x, y]) {
  const arm = 0.45 * arrowSize();
  line([x - arm, y - arm], [x + arm, y + arm], INCIDENT_COLOUR, { thickness: 2.5 });
  line([x - arm, y + arm], [x + arm, y - arm], INCIDENT_COLOUR, { thickness: 2.5 });
}

function drawMessage({ message, position, ahead }) {
  if (isGone(message)) {
    drawCross(position);
    return;
  }
  const size = arrowSize();
  const colour = colourOfKind(message.kind);
  const along = (sizes) => shifted(position, ahead, sizes * size);
  if (isInOvertaking(message)) disc(position, size, { fill: OVERTAKING_HALO, outline: INCIDENT_COLOUR });
  line(along(-1.2), position, colour, { thickness: 2 });
  arrowhead(along(-0.4), along(0.6), { fill: colour });
  if (carriesToken(message)) drawToken(shifted(along(-0.4), ahead, -tokenSize()));
}

// The texts that a message may have, from the fullest to the shortest.
function textsOf(message) {
  const forms = message.text.length <= MAX_LABEL_LENGTH ? [message.text, message.kind] : [message.kind];
  if (isGone(message)) return forms.map((form) => `${form} is lost`);
  if (message.overtakes) return forms.map((form) => `${form} overtakes`);
  if (isOvertaken(message)) return forms.map((form) => `${form} is overtaken`);
  return forms;
}

const overlap = (a, b) =>
  Math.abs(a.centre[0] - b.centre[0]) < (a.width + b.width) / 2 &&
  Math.abs(a.centre[1] - b.centre[1]) < (a.height + b.height) / 2;

const squareAround = (centre, halfSide) => ({ centre, width: 2 * halfSide, height: 2 * halfSide });

// The box of a text on one `side` of a message, which is 1 for its right and -1 for its left.
function boxBeside({ position, right }, side, text) {
  const width = pen.measureText(text).width / stage.width + ofPixels(4);
  const height = ofPixels(LABEL_PIXELS + 3);
  const extent = (Math.abs(right[0]) * width + Math.abs(right[1]) * height) / 2;
  const [x, y] = shifted(position, right, side * (extent + arrowSize()));
  const within = (share, size) => Math.max(size / 2, Math.min(share, 1 - size / 2));
  const centre = [within(x, width), within(y, height)];
  return { text, centre, width, height, isDisplaced: distance(centre, [x, y]) > arrowSize() };
}

function drawLabel({ text, centre, width, height }, colour) {
  const corner = [centre[0] - width / 2, centre[1] - height / 2];
  pen.fillStyle = "#ffffffd9";
  pen.fillRect(...onCanvas(corner), ...onCanvas([width, height]));
  label(centre, text, ofPixels(LABEL_PIXELS), colour);
}

// Gives each message the fullest text that fits beside it, and covers no process, no message and no other text.
// One that overtakes or is overtaken comes first, and gets its text even if that covers something.
function drawLabels(marks) {
  const isNotable = ({ message }) => isInOvertaking(message) || isGone(message) || carriesToken(message);
  const urgency = (mark) => Number(isInOvertaking(mark.message)) + Number(isNotable(mark));
  const wanted = marks.length <= MAX_LABELLED ? marks : marks.filter(isNotable);
  const chosen = wanted.toSorted((a, b) => urgency(b) - urgency(a)).slice(0, MAX_LABELLED);
  const obstacles = [
    ...state.positions.map((position) => squareAround(position, 0.9 * radius)),
    ...marks.map((mark) => squareAround(mark.position, 0.35 * arrowSize())),
  ];
  const labels = [];
  setFont(ofPixels(LABEL_PIXELS));
  for (const mark of chosen) {
    const { message } = mark;
    const sides = isOvertaken(message) && !message.overtakes ? [-1, 1] : [1, -1];
    const boxes = textsOf(message).flatMap((text) => sides.map((side) => boxBeside(mark, side, text)));
    const legible = boxes.filter((box) => !labels.some((other) => overlap(box, other)));
    const clear = legible.find((box) => !box.isDisplaced && !obstacles.some((obstacle) => overlap(box, obstacle)));
    const box = clear ?? (isInOvertaking(message) ? legible[0] : undefined);
    if (!box) continue;
    labels.push(box);
    drawLabel(box, isInOvertaking(message) || isGone(message) ? INCIDENT_COLOUR : colourOfKind(message.kind));
  }
}

function drawMessages() {
  const marks = [
    ...state.flying.map((message) => ({ message, ...locateInFlight(message) })),
    ...state.waiting.map((message) => ({ message, ...locate(message, 1) })),
  ];
  for (const drop of state.drops) drawCross(locate(drop, 1).position);
  marks.forEach(drawMessage);
  drawLabels(marks);
}

function addMessagesToKey() {
  const arrow = (colour) => ({ shape: "arrow", style: `background: ${colour}` });
  if (kinds.length) addKeyEntry("messages, which point to their receivers:");
  for (const kind of kinds.slice(0, KIND_COLOURS.length)) addKeyEntry(kind, arrow(colourOfKind(kind)));
  if (kinds.length > KIND_COLOURS.length) addKeyEntry("other kinds", arrow(OTHER_KINDS_COLOUR));
  if (messages.some((message) => message.isLost) || changesNamed("dropped").length) {
    addKeyEntry("lost message", { shape: "bare", style: `color: ${INCIDENT_COLOUR}; font-weight: 700`, sign: "✕" });
  }
  if (trace.overtakings.length) {
    const style = `background: ${OVERTAKING_HALO}; border-color: ${INCIDENT_COLOUR}`;
    addKeyEntry("message that overtakes or is overtaken", { style });
  }
  if (changesNamed("waiting").length) addKeyEntry("a message that stands at a paused process waits for it");
}
