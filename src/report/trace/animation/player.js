// Plays a recording of events, with the scripts before this one.

const moments = findMoments();

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// Whether the violation, if there is one, has processes to mark.
function violationHasRivals() {
  const [violation] = changesNamed("violation");
  if (!violation) return false;
  // They may have parted by the end of that very moment, so the state is taken just at the violation.
  rewind();
  for (const { name, details } of changes.slice(0, changes.indexOf(violation) + 1)) CHANGES[name](...details);
  const found = state.rivals.size > 0;
  rewind();
  return found;
}

const hasRivals = violationHasRivals();

// Where the token of a message protocol is, or how many there are.
function describeToken() {
  const places = [
    ...state.holders.map((holder) => `at ${holder}`),
    ...state.waiting.filter(carriesToken).map(({ to }) => `waiting for ${to}`),
    ...state.flying
      .filter((message) => carriesToken(message) && !isGone(message))
      .map(({ from, to }) => `on its way from ${from} to ${to}`),
  ];
  if (places.length === 0) return "no token";
  return places.length === 1 ? `token ${places[0]}` : plural(places.length, "token");
}

function counts() {
  const parts = [];
  if (hasTokens) parts.push(trace.tokenKind === null ? plural(state.holders.length, "token") : describeToken());
  const flyingCount = state.flying.filter((message) => !isGone(message)).length;
  if (messages.length) parts.push(`${plural(flyingCount, "message")} in flight`);
  return parts;
}

function lineAt(index) {
  const { time, words, style } = logLines[index];
  return { text: `${formatTime(time)}  ${words}`, style };
}

function render(now, index) {
  const isOver = index === moments.length - 1;
  const nextMoment = isOver ? Infinity : moments[index + 1];
  advanceTo(now);
  clearStage();
  drawLinks();
  drawProcesses();
  drawHeldTokens(movesAt(nextMoment), (now - moments[index]) / (nextMoment - moments[index]));
  drawMessages();
  writeDetail(describeProcess);
  writeLog(countUntil(logLines, now), isOver, lineAt);
}

function writeKey() {
  addProcessesToKey(hasRivals);
  addMessagesToKey();
}

startPlayback({ moments, render, counts, writeKey });
followPointer(() => state.positions, 2 * radius, describeProcess);
