// Reads the data that `events.rs` writes, and works out how things stand at any time.

// Round the processes there is this much room, for their numbers.
const BORDER = 0.1;
const radius = (1 - 2 * BORDER) * trace.radius;

const changes = trace.changes.map(([time, [name, ...details]]) => ({ time, name, details }));
const logLines = trace.log.map(([time, words, style]) => ({ time, words, style }));
const changesNamed = (name) => changes.filter((change) => change.name === name);

// The kind of a message is its first word.
const kindOf = (text) => text.match(/^\p{L}[\p{L}\p{N}_]*/u)?.[0] ?? "message";
const carriesToken = (message) => message.kind === trace.tokenKind;

const messages = trace.messages.map(([from, to, time, arrives, isLost, text]) => ({
  from, to, time, arrives, isLost, text, kind: kindOf(text),
}));

// Each message has a lane beside its link. One that travels with the message before it takes the next lane.
const LANES = 3;
messages.forEach((message, index) => {
  const previous = messages[index - 1];
  const isAbreast = ["from", "to", "time", "arrives"].every((part) => previous?.[part] === message[part]);
  message.lane = isAbreast ? (previous.lane + 1) % LANES : 0;
});

for (const [index, overtaken] of trace.overtakings) {
  const message = messages[index];
  message.overtakes = true;
  message.lane = 1;
  for (const other of overtaken.map((index) => messages[index])) {
    other.overtakenFrom = Math.min(other.overtakenFrom ?? Infinity, message.time);
  }
}

// A lost message gets this share of its way, and its cross stays for the rest of the time that it would have taken.
const LOST_AT_SHARE = 0.5;
const lostAt = (message) => message.time + LOST_AT_SHARE * (message.arrives - message.time);

// The cross of a message that is dropped on arrival stays for about as long.
const CROSS_DURATION = messages.length
  ? (LOST_AT_SHARE * messages.reduce((sum, message) => sum + message.arrives - message.time, 0)) / messages.length
  : 0;

// The times at which anything happens.
function findMoments() {
  const times = new Set([
    trace.start,
    trace.end,
    ...[...changes, ...logLines].map((event) => event.time),
    ...messages.map((message) => (message.isLost ? lostAt(message) : message.arrives)),
    ...trace.overtakings.map(([, , aheadAt]) => aheadAt),
  ]);
  return [...times].filter((time) => trace.start <= time && time <= trace.end).sort((a, b) => a - b);
}

const linkKey = ([a, b]) => Math.min(a, b) * n + Math.max(a, b);
const isPrivileged = (role) => role === "leader" || role === "inside";

let state;

function rewind() {
  const ringLinks = trace.isRing ? processes.map((process) => [process, (process + 1) % n]) : [];
  state = {
    time: -Infinity,
    changesDone: 0,
    messagesSent: 0,
    positions: trace.positions.map((position) => withBorder(position, BORDER)),
    links: new Map(ringLinks.map((ends) => [linkKey(ends), ends])),
    blockedLinks: new Set(),
    roles: processes.map(() => "passive"),
    // A paused process keeps its role, which is here.
    rolesUnlessPaused: processes.map(() => "passive"),
    // The processes that have been leader or inside ever since the violation.
    rivals: new Set(),
    // For each name, the value of each process.
    values: new Map(),
    holders: [],
    flying: [],
    waiting: [],
    drops: [],
    // The processes that have notes at the time `actedAt`, which is the latest with any.
    actors: [],
    actedAt: -Infinity,
  };
}

// What each change does to the state.
const CHANGES = {
  holders(holders) {
    state.holders = holders;
  },
  // The tokens on their way are found by looking ahead.
  moved() {},
  digits(name, digits) {
    state.values.set(name, digits);
  },
  value(name, process, value) {
    if (!state.values.has(name)) state.values.set(name, []);
    state.values.get(name)[process] = value;
  },
  role(process, role) {
    state.roles[process] = role;
    if (role !== "paused") state.rolesUnlessPaused[process] = role;
    if (!isPrivileged(state.rolesUnlessPaused[process])) state.rivals.delete(process);
    state.waiting = state.waiting.filter((message) => message.to !== process);
  },
  violation() {
    const privileged = processes.filter((process) => isPrivileged(state.rolesUnlessPaused[process]));
    if (privileged.length > 1) state.rivals = new Set(privileged);
  },
  place(process, position) {
    state.positions[process] = withBorder(position, BORDER);
  },
  link(ends, isUp) {
    if (isUp) state.links.set(linkKey(ends), ends);
    else state.links.delete(linkKey(ends));
  },
  blocked(links) {
    state.blockedLinks = new Set(links.map(linkKey));
  },
  waiting(from, to, text) {
    const before = state.waiting.filter((message) => message.from === from && message.to === to);
    state.waiting.push({ from, to, text, kind: kindOf(text), lane: before.length % LANES });
  },
  acted(process) {
    if (state.actedAt < state.time) state.actors = [];
    state.actors.push(process);
    state.actedAt = state.time;
  },
  dropped(from, to) {
    state.drops.push({ from, to, lane: 0, time: state.time });
  },
};

function advanceTo(now) {
  if (!state || now < state.time) rewind();
  for (; changes[state.changesDone]?.time <= now; state.changesDone++) {
    const { time, name, details } = changes[state.changesDone];
    state.time = time;
    CHANGES[name](...details);
  }
  for (; messages[state.messagesSent]?.time <= now; state.messagesSent++) {
    state.flying.push(messages[state.messagesSent]);
  }
  state.time = now;
  state.flying = state.flying.filter((message) => message.arrives > now);
  state.drops = state.drops.filter((drop) => drop.time + CROSS_DURATION > now);
}

// A process's value with this name, as text, or `undefined` if it has none.
function valueOf(name, process) {
  const values = state.values.get(name);
  // The states of a whole ring come as one digit each, in base 32.
  if (typeof values === "string") return String(parseInt(values[process], 32));
  return values?.[process] ?? undefined;
}

// Where each token of a ring goes at the moment `time`, which is the next one, by its holder.
function movesAt(time) {
  const moves = new Map();
  for (let index = state.changesDone; index < changes.length && changes[index].time <= time; index++) {
    if (changes[index].name === "moved") moves.set(...changes[index].details);
  }
  return moves;
}
