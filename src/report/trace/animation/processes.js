// Draws the processes, with their links and the tokens that they hold, and explains those marks in the key.

// Each role has a colour, and a sign for those who cannot tell colours apart.
const ROLES = new Map([
  ["passive", { fill: "#fff", ink: INK, meaning: "passive" }],
  ["candidate", { fill: "#0072b2", ink: "#fff", sign: "?", meaning: "candidate" }],
  ["leader", { fill: "#d55e00", ink: "#fff", sign: "★", meaning: "leader" }],
  ["waiting", { fill: "#009e73", ink: "#fff", sign: "…", meaning: "waiting for the critical section" }],
  ["inside", { fill: "#cc79a7", ink: "#fff", sign: "▪", meaning: "inside the critical section" }],
  ["paused", { fill: "#e69f00", ink: "#000", sign: "‖", meaning: "paused" }],
  ["crashed", { fill: "#000", ink: "#fff", sign: "×", meaning: "crashed" }],
]);
const TOKEN_COLOUR = "#ffd21f";

const colourInStyleSheet = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const INCIDENT_COLOUR = colourInStyleSheet("--incident");
const FAILURE_COLOUR = colourInStyleSheet("--failure");

const usedRoles = new Set(changesNamed("role").map((change) => change.details[1]));
const hasTokens = trace.tokenKind !== null || changesNamed("holders").length > 0;

// Where there are neither messages nor tokens, the notes on what the processes do are all that there is to show.
const showsActors = !hasTokens && messages.length === 0 && changesNamed("acted").length > 0;

// The greatest value of each name, which decides how much room its values need.
function findGreatestValues() {
  const greatest = new Map();
  const note = (name, value) => greatest.set(name, Math.max(greatest.get(name) ?? 0, value));
  for (const [name, , value] of changesNamed("value").map((change) => change.details)) note(name, Number(value));
  for (const [name, digits] of changesNamed("digits").map((change) => change.details)) {
    for (const digit of new Set(digits)) note(name, parseInt(digit, 32));
  }
  return greatest;
}

const greatestValues = findGreatestValues();
const valueNames = [...greatestValues.keys()];

// Where no roles need the colours, the processes are shaded by their first value.
const shadedName = usedRoles.size === 0 ? valueNames[0] : undefined;
const darkestValue = Math.max(1, greatestValues.get(shadedName) ?? 0);

function shade(share) {
  return { fill: `hsl(215 35% ${100 - 72 * share}%)`, ink: share > 0.65 ? "#fff" : "#000" };
}

function paintOf(process) {
  return shadedName ? shade((valueOf(shadedName, process) ?? 0) / darkestValue) : ROLES.get(state.roles[process]);
}

// The names of the values that are written in the processes, which are as many as always fit.
function writtenNames() {
  const fit = (names) => sizeInside(radius, names.map((name) => greatestValues.get(name)).join(",").length) > 0;
  return valueNames.filter((_, index) => fit(valueNames.slice(0, index + 1)));
}

function drawLinks() {
  for (const [key, [a, b]] of state.links) {
    const isBlocked = state.blockedLinks.has(key);
    const style = isBlocked ? { dashes: [3, 5] } : {};
    line(state.positions[a], state.positions[b], isBlocked ? INCIDENT_COLOUR : LINK_COLOUR, style);
  }
}

// The sign of a role is in its process, or on a badge at its edge if values take that place.
function drawSign([x, y], { sign, fill, ink }, isBadge) {
  const room = isBadge ? 0.5 * radius : radius;
  const centre = isBadge ? [x - 0.8 * radius, y - 0.8 * radius] : [x, y];
  if (!sign || room < ofPixels(4.5)) return;
  if (isBadge) disc(centre, room, { fill, outline: "#fff" });
  label(centre, sign, (isBadge ? 1.6 : 1.3) * room, ink);
}

function drawProcess(process, names) {
  const position = state.positions[process];
  const look = paintOf(process);
  // A process of which there should be only one stays visible however small the others are.
  const size = isPrivileged(state.roles[process]) ? Math.max(radius, ofPixels(5)) : radius;
  const needsOutline = look.ink !== "#fff" || radius > ofPixels(3);
  disc(position, size, { fill: look.fill, outline: needsOutline ? "#888" : undefined });
  const text = names.flatMap((name) => valueOf(name, process) ?? []).join(",");
  if (text) label(position, text, sizeInside(radius, text.length), look.ink);
  drawSign(position, look, names.length > 0);
}

function drawProcesses() {
  const names = writtenNames();
  if (showsActors) {
    for (const process of state.actors) disc(state.positions[process], radius + ofPixels(5), { fill: MOVED_COLOUR });
  }
  for (const process of state.rivals) {
    disc(state.positions[process], radius + ofPixels(6), { fill: "#fff", outline: FAILURE_COLOUR, thickness: 4 });
  }
  const isOnTop = (process) => isPrivileged(state.roles[process]);
  processes.filter((process) => !isOnTop(process)).forEach((process) => drawProcess(process, names));
  processes.filter(isOnTop).forEach((process) => drawProcess(process, names));
  if (hasNumbers(trace.isCircle, radius)) drawNumbers(state.positions, trace.isCircle, radius + ofPixels(4));
}

// Tokens

const tokenSize = () => Math.max(0.65 * radius, ofPixels(5));

function drawToken([x, y]) {
  const size = tokenSize();
  polygon([[x, y - size], [x + size, y], [x, y + size], [x - size, y]], { fill: TOKEN_COLOUR, outline: INK });
}

// A token touches its holder, and leaves what is written in it free.
function placeOfToken(holder) {
  const [x, y] = state.positions[holder];
  const offset = radius + 0.7 * tokenSize();
  return trace.isCircle ? towards([x, y], CENTRE, offset) : [x, y + offset];
}

// A token of a ring that the next moment moves has gone this `share` of its way.
function drawHeldTokens(moves, share) {
  for (const holder of state.holders) {
    drawToken(between(placeOfToken(holder), placeOfToken(moves.get(holder) ?? holder), share));
  }
}

// The key and the line about a process

function addColoursToKey() {
  const sample = ({ fill, ink, sign }) => ({ style: `background: ${fill}; color: ${ink}`, sign });
  if (!shadedName) {
    for (const [role, look] of ROLES) {
      if (role === "passive" || usedRoles.has(role)) addKeyEntry(usedRoles.size ? look.meaning : "process", sample(look));
    }
  } else if (darkestValue === 1) {
    for (const value of [0, 1]) addKeyEntry(`${shadedName} ${value}`, sample(shade(value)));
  } else {
    addKeyScale(`${shadedName} 0`, [shade(0).fill, shade(1).fill], String(darkestValue));
  }
}

function addProcessesToKey(hasRivals) {
  addColoursToKey();
  if (hasRivals) {
    const role = usedRoles.has("inside") ? "inside" : "leader";
    addKeyEntry(`${role} at the violation`, { style: `border: 3px solid ${FAILURE_COLOUR}` });
  }
  if (showsActors) addKeyEntry("was the last to act", haloSample(MOVED_COLOUR));
  if (hasTokens) addKeyEntry("token", { shape: "diamond", style: `background: ${TOKEN_COLOUR}` });
  const written = writtenNames();
  const unwritten = valueNames.slice(written.length);
  if (written.length) addKeyEntry(`inside a process: its ${written.join(", then any ")}`);
  if (unwritten.length) addKeyEntry(`point at a process for its ${unwritten.join(" and ")}`);
  if (hasNumbers(trace.isCircle, radius)) addKeyEntry("beside a process: its number, which the log uses");
  if (trace.isRing || changesNamed("link").length) {
    addKeyEntry("link", { shape: "line", style: `border-color: ${LINK_COLOUR}` });
  }
  if (changesNamed("blocked").some((change) => change.details[0].length)) {
    const style = `border-color: ${INCIDENT_COLOUR}; border-top-style: dashed`;
    addKeyEntry("link that a fault blocks, one way or both", { shape: "line", style });
  }
}

function describeProcess(process) {
  const names = valueNames.filter((name) => valueOf(name, process) !== undefined);
  const parts = names.map((name) => `${name} ${valueOf(name, process)}`);
  // A paused process has two roles.
  const roles = new Set([state.rolesUnlessPaused[process], state.roles[process]]);
  if (usedRoles.size) parts.push(...[...roles].map((role) => ROLES.get(role).meaning));
  if (hasTokens) parts.push(state.holders.includes(process) ? "holds a token" : "holds no token");
  return parts.join(", ") || ROLES.get("passive").meaning;
}
