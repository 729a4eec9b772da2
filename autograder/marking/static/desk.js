// What the keys do.

const DOUBTS = " doubts"; // no grade id has a space
const STUDENT = " student";
const WHOLE_FILE = " whole file";
const CANDIDATE_KEYS = ["a", "b", "g", "h"]; // c to f have other uses
const FRESH_MS = 15000;
const NEWS_MS = 2000;
const packet = JSON.parse($("packet").textContent);
const store = packet ? packetStore(packet) : deskStore();
const saves = saver(store, { onSaved, onRefused, onChange: drawStatus });
const sheets = new Map();
let overview, queueId, at, sheet, foundStudent;
let areNamesShown = false;
let reusedPlace = -1;
let steps = remembered();

const queue = () => overview.queues[queueId];
const questionOf = (id) => overview.questions.find((each) => each.id === id);
const isSame = (one, other) => {
  const [a, b] = [one, other].map(({ ticked, adjustment, score, comment }) => [ticked, figure(adjustment), score, comment]);
  return JSON.stringify(a) === JSON.stringify(b);
};

// Moving about.

async function load() {
  const known = overview?.queues[DOUBTS] ?? [];
  overview = await store.overview();
  for (const [id, places] of Object.entries(overview.queues)) {
    overview.queues[id] = places.map(([handle, question, isWaiting]) => ({ handle, question, isWaiting }));
  }
  if (overview.queues[DOUBTS]) {
    // A changed answer is no doubt once it is marked, but it keeps its place until the page is reloaded.
    const current = new Map(overview.queues[DOUBTS].map((place) => [keyOf(place), place]));
    const settled = known.filter((place) => questionOf(place.question)).map((place) => ({ ...place, isWaiting: false }));
    overview.queues[DOUBTS] = [...new Map([...settled.map((place) => [keyOf(place), place]), ...current]).values()];
  }
  if (foundStudent) {
    const places = Object.values(overview.queues).flat().filter((place) => place.handle === foundStudent.handle);
    const inOrder = overview.questions.map(({ id }) => places.find((place) => place.question === id));
    overview.queues[STUDENT] = inOrder.filter(Boolean);
  }
  $("warning").textContent = overview.warning ?? "";
  $("set").textContent = overview.name;
  document.title = `Marking ${overview.name}`;
}

function fetchSheet(place) {
  const key = keyOf(place);
  const held = sheets.get(key);
  const isUnsaved = saves.unsaved().some((each) => keyOf(each) === key);
  if (held && (isUnsaved || (!packet && Date.now() - held.since < FRESH_MS))) return held.sheet;
  const coming = store.answer(place);
  sheets.set(key, { sheet: coming, since: Date.now() });
  coming.catch(() => sheets.delete(key));
  if (sheets.size > 60) sheets.delete([...sheets.keys()].find((each) => !saves.unsaved().map(keyOf).includes(each)));
  return coming;
}

function nextWaiting(from) {
  const places = queue().map((_, step) => (from + 1 + step) % queue().length);
  return places.find((place) => queue()[place].isWaiting);
}

async function show(id, place) {
  const wanted = overview.queues[id][place];
  const found = wanted ? await whileLoading(fetchSheet(wanted)) : null;
  if (found && found.rubricRevision !== questionOf(found.question).rubricRevision) return reload(id, wanted);
  [queueId, at, sheet] = [id, place, found];
  document.querySelector("main").hidden = !sheet;
  $("notice").textContent = sheet ? "" : "There is nothing here to mark.";
  history.replaceState(null, "", `#${new URLSearchParams({ queue: id, at: sheet ? keyOf(sheet) : "" })}`);
  if (sheet) {
    noteWaiting(sheet);
    drawSheet(questionOf(sheet.question), sheet, id === DOUBTS || id === STUDENT);
    drawCandidates(questionOf(sheet.question), sheet.candidates, (place) => act(() => takeCandidate(place)));
    drawRubric(questionOf(sheet.question), (item) => act(() => ($("work").focus(), toggle(item))));
    $("work").focus(); // for the arrow keys to scroll it
    const following = nextWaiting(at);
    if (following !== undefined && following !== at) fetchSheet(queue()[following]);
  }
  draw();
}

/** Take in what has changed elsewhere, and show this answer in whichever queue now has it. */
async function reload(id, wanted) {
  await whileLoading(saves.finished());
  sheets.clear();
  await whileLoading(load());
  for (const each of [id, wanted?.question, DOUBTS]) {
    const place = overview.queues[each]?.findIndex((other) => wanted && keyOf(other) === keyOf(wanted));
    if (place >= 0) return show(each, place);
  }
  return enter(overview.queues[id] ? id : (byHand().find(hasWaiting) ?? byHand()[0] ?? overview.questions[0].id));
}

/** Follow what the notebook, another tab or another command has changed. */
async function follow() {
  const shown = sheet;
  const isQuiet = () => !saves.unsaved().length && !isTyping() && !isInField() && !document.querySelector("dialog[open]");
  if (!isQuiet()) return;
  await whileLoading(load());
  sheets.clear();
  const place = shown ? overview.queues[queueId]?.findIndex((other) => keyOf(other) === keyOf(shown)) : -1;
  if (place >= 0 && shown.rubricRevision === questionOf(shown.question).rubricRevision) {
    // The answer itself stays, so that no key lands on one that was not read. If it has changed, a mark is refused.
    at = place;
    sheets.set(keyOf(shown), { sheet: shown, since: 0 });
    if (/^(Everything|These are|This is the last)/.test($("notice").textContent)) $("notice").textContent = "";
    return draw();
  }
  await reload(queueId, shown);
  if (shown) {
    ignoreKeysUntilPause();
    $("notice").textContent = place >= 0 ? "The rubric has been changed elsewhere." : "This answer has been changed elsewhere.";
  }
}

async function watchForNews() {
  try {
    if (!saves.unsaved().length && (await store.hasNews())) act(follow);
  } catch {} // if the desk has stopped, the next mark will say so
  setTimeout(watchForNews, NEWS_MS);
}

async function findStudent() {
  let [text, problem] = ["", ""];
  while ((text = await askStudent(text, problem))) {
    try {
      foundStudent = await store.find(text);
      await whileLoading(saves.finished().then(load));
      sheets.clear();
      const places = overview.queues[STUDENT];
      return await show(STUDENT, Math.max(places.findIndex((place) => questionOf(place.question).byHand), 0));
    } catch (error) {
      problem = error.message;
    }
  }
}

function byHand() {
  const ids = overview.questions.filter((each) => each.byHand).map((each) => each.id);
  return overview.queues[DOUBTS] ? [...ids, DOUBTS] : ids;
}

const hasWaiting = (id) => overview.queues[id].some((place) => place.isWaiting);
const enter = (id) => show(id, Math.max(overview.queues[id].findIndex((place) => place.isWaiting), 0));
const turn = (by) => enter(byHand().at((byHand().indexOf(queueId) + by) % byHand().length));
const step = (by) => queue()[at + by] && show(queueId, at + by);

async function next() {
  for (let place = nextWaiting(at); place !== undefined && place !== at; place = nextWaiting(at)) {
    await show(queueId, place);
    if (queue()[at].isWaiting) return; // or else another tab has marked it
  }
  if (!packet && !saves.trouble() && (await whileLoading(saves.finished().then(store.hasNews)))) {
    await follow();
    if (hasWaiting(queueId) && nextWaiting(at) !== at) return next();
  }
  let words = "Everything is marked.";
  if (hasWaiting(queueId)) words = "This is the last one here that is unmarked.";
  else if (byHand().some(hasWaiting)) words = "These are all marked. Press ] for the next question, or the doubts.";
  else if (packet) words += " Press x to save the file of marks, and send it to the instructor.";
  else if (overview.held) words += ` ${overview.held} grades wait for other reasons, which the class report gives.`;
  $("notice").textContent = words;
}

// Marking.

function noteWaiting(changed) {
  for (const id of [changed.question, DOUBTS, STUDENT]) {
    const place = overview.queues[id]?.find((each) => keyOf(each) === keyOf(changed));
    if (place) place.isWaiting = changed.score === null;
  }
}

function put(entry) {
  const question = questionOf(sheet.question);
  sheet.entry = entry;
  sheet.score = scoreOf(question, entry) ?? (sheet.isDoubt ? null : sheet.automatic);
  if (entry.comment) question.comments = [...new Set([entry.comment, ...question.comments])];
  saves.add(sheet, entry);
  noteWaiting(sheet);
  $("notice").textContent = "";
  draw();
}

async function change(parts) {
  if (saves.trouble()) throw new Error("Marking is paused until the marks that you have made are saved.");
  const [question, before, entry] = [questionOf(sheet.question), sheet.entry, { ...sheet.entry, ...parts }];
  const isNewZero = scoreOf(question, entry) === 0 && scoreOf(question, before) !== 0;
  if (isSame(entry, before) || (sheet.isDoubt && isNewZero && (await ask("zero")) !== "yes")) return draw();
  remember({ queueId, handle: sheet.handle, question: sheet.question, before, after: entry });
  put(entry);
}

function toggle(place) {
  const item = questionOf(sheet.question).rubric[place];
  if (!item) return;
  const others = (sheet.entry.ticked ?? []).filter((id) => id !== item.id);
  const ticked = sheet.entry.ticked?.includes(item.id) ? others : [...others, item.id].sort((a, b) => a - b);
  // Taking off the last item leaves the answer unmarked. A 0 has a key of its own.
  return change(ticked.length ? { ticked, score: null } : { ticked: null, adjustment: 0, score: null });
}

function takeCandidate(place) {
  $("work").focus();
  if (sheet.candidates[place]) return change(sheet.candidates[place].entry);
}

/** The other waiting doubts that have this one's question and cause. */
function doubtsAlike() {
  const cause = sheet && overview.causes?.[keyOf(sheet)];
  const isAlike = (place) => place.question === sheet.question && overview.causes[keyOf(place)] === cause;
  return cause ? overview.queues[DOUBTS].filter((place) => place.isWaiting && isAlike(place) && keyOf(place) !== keyOf(sheet)) : [];
}

async function settleTogether() {
  const count = doubtsAlike().length + (sheet.score === null ? 1 : 0);
  if (!doubtsAlike().length) return;
  const question = questionOf(sheet.question);
  const score = scoreOf(question, sheet.entry) ?? question.points;
  $("alike").textContent = `${count} answers to "${question.title}" wait for the same reason. Settle them all?`;
  $("each-own").hidden = sheet.automatic === null;
  $("all-same").textContent = `Give each ${figure(score)} of ${figure(question.points)}`;
  const how = await ask("settler");
  if (!how) return;
  await saves.finished();
  const { settled } = await whileLoading(store.settle(sheet, how === "same" ? score : null));
  remember({ question: sheet.question, settled });
  await reload(queueId, sheet);
  $("notice").textContent = `Settled ${settled.length}. Press u to undo that.`;
}

function fullMarks() {
  const question = questionOf(sheet.question);
  const earned = question.fromFull ? [] : question.rubric.filter((item) => item.points > 0);
  const ticked = earned.map((item) => item.id).sort((a, b) => a - b);
  if (!question.rubric.length) return change({ ticked: null, adjustment: 0, score: question.points });
  return change({ ticked, adjustment: question.points - scoreOf(question, { ticked, adjustment: 0 }), score: null });
}

function typedScore(text) {
  const question = questionOf(sheet.question);
  const score = Number(text.replace(",", "."));
  if (!text) return change({ ticked: null, adjustment: 0, score: null });
  if (!(score >= 0 && score <= question.points)) {
    draw();
    return tell(`"${text}" was not saved. A score is a number from 0 to ${figure(question.points)}.`);
  }
  if (!sheet.entry.ticked?.length) return change({ ticked: null, adjustment: 0, score });
  return change({ adjustment: score - scoreOf(question, { ...sheet.entry, adjustment: 0 }) });
}

/** Returns why the edit was refused, if it was. */
async function editRubric(question, items) {
  await saves.finished();
  $("status").textContent = "Saving the rubric…";
  let problem = "";
  try {
    await whileLoading(store.editRubric(question, items));
  } catch (error) {
    problem = `The rubric was not changed. ${error.message}`;
    if (!(error instanceof Refusal)) return (drawStatus(), problem);
  }
  await reload(queueId, sheet);
  if (!problem) $("notice").textContent = "The rubric is changed, for everyone.";
  return problem;
}

async function offerRubric() {
  const { id, byHand, rubric } = questionOf(sheet.question);
  let items = byHand && id !== WHOLE_FILE ? await askRubric(rubric) : null;
  while (items) {
    const before = questionOf(id);
    const problem = await editRubric(before, items);
    if (!problem) return remember({ question: id, rubric: before.rubric, after: questionOf(id).rubricRevision });
    items = await askRubric(items, problem);
  }
}

async function undo() {
  if (saves.trouble() || !steps.length) throw new Error("There is nothing that can be undone now.");
  const last = steps.pop();
  remember();
  if (last.settled) {
    await whileLoading(store.unsettle(last));
    await reload(queueId, sheet);
    $("notice").textContent = "Undone.";
    return;
  }
  if (last.rubric) {
    const problem = await editRubric({ id: last.question, rubricRevision: last.after }, last.rubric);
    return problem && tell("The rubric has since been changed, so that edit was not undone.");
  }
  const place = overview.queues[last.queueId]?.findIndex((each) => keyOf(each) === keyOf(last));
  await (place >= 0 ? show(last.queueId, place) : reload(last.queueId, last));
  if (!sheet || keyOf(sheet) !== keyOf(last) || !isSame(sheet.entry, last.after)) {
    return tell("That mark has since been changed, so it was not undone.");
  }
  put(last.before);
  $("notice").textContent = "Undone.";
}

/** The steps that can be undone outlast a reload, if the browser lets the page keep anything. */
function remember(...newSteps) {
  steps = [...steps, ...newSteps].slice(-200);
  try {
    sessionStorage[location.pathname + location.search] = JSON.stringify(steps);
  } catch {}
}

function remembered() {
  try {
    return JSON.parse(sessionStorage[location.pathname + location.search]);
  } catch {
    return [];
  }
}

// Saying what has happened.

function onSaved(saved, state) {
  Object.assign(saved, state);
  noteWaiting(saved);
  draw();
}

function onRefused(refused, entry, reason) {
  isScoreTyped = false;
  document.activeElement.blur(); // so that a comment being typed is saved before the page moves
  act(async () => {
    await reload(queueId, refused);
    const comment = entry.comment && entry.comment !== sheet?.entry.comment ? ` Your comment was: ${entry.comment}` : "";
    await tell(`Your change to this answer was not saved. ${reason} The page now shows what is stored.${comment}`);
  });
}

function draw() {
  drawQueues(overview.questions, overview.queues, queueId);
  if (sheet && sheet.rubricRevision === questionOf(sheet.question)?.rubricRevision) drawMark(questionOf(sheet.question), sheet);
  $("together").hidden = !doubtsAlike().length;
  $("together").firstElementChild.textContent = `Settle together with ${doubtsAlike().length} more`;
  $("place").textContent = sheet ? `Answer ${at + 1} of ${queue().length}` : "";
  $("name").textContent = sheet && (areNamesShown || queueId === STUDENT) ? sheet.name : "";
  drawStatus();
}

function drawStatus() {
  const [count, trouble] = [saves.unsaved().length, saves.trouble()];
  let words = count ? "Saving…" : store.savedWords();
  if (isTyping()) words = "Press Enter to save";
  if (trouble) words = `Not saved: your last ${count === 1 ? "answer" : `${count} answers`}. ${trouble}`;
  $("status").textContent = words;
  $("status").className = trouble ? "failed" : "";
}

// The keyboard and the mouse.

const isInField = () => [$("comment"), $("score")].includes(document.activeElement);

function shownScore() {
  const score = scoreOf(questionOf(sheet.question), sheet.entry);
  return score === null ? "" : figure(score);
}

function isTyping() {
  if (!sheet) return false;
  const hasNewScore = document.activeElement === $("score") && $("score").value.trim() !== shownScore();
  return hasNewScore || $("comment").value.trim() !== sheet.entry.comment;
}

async function showWholeFile() {
  const { html, base64, fileName } = await store.notebook(sheet);
  if (fileName) return saveFile(new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]), fileName);
  $("notebook").lastElementChild.innerHTML = html;
  await ask("notebook");
}

const ANYWHERE = {
  u: undo,
  "]": () => turn(1),
  "[": () => turn(-1),
  ...(packet ? { x: async () => (await saves.finished(), store.download(), draw()) } : { d: () => enter(DOUBTS), "/": findStudent }),
};
const ON_AN_ANSWER = {
  n: next,
  Enter: next,
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  f: fullMarks,
  k: () => keptEntry(sheet) && change(keptEntry(sheet)),
  s: () => ($("score").focus(), $("score").select()),
  c: () => $("comment").focus(),
  ...(!packet && {
    e: offerRubric,
    i: () => ((areNamesShown = !areNamesShown), draw()),
    w: showWholeFile,
    t: settleTogether,
    ...Object.fromEntries(CANDIDATE_KEYS.map((key, place) => [key, () => takeCandidate(place)])),
  }),
};

function digit(key) {
  if (questionOf(sheet.question).rubric.length) {
    return key === "0" ? change({ ticked: [], adjustment: 0, score: null }) : toggle(Number(key) - 1);
  }
  $("score").focus(); // with no items, a digit starts a free score
  $("score").value = key;
  drawStatus();
}

/** False if the key means nothing here. */
function press(key) {
  const onAnswer = /^\d$/.test(key) ? () => digit(key) : ON_AN_ANSWER[key];
  if (ANYWHERE[key]) act(ANYWHERE[key]);
  else if (onAnswer) act(() => sheet && onAnswer());
  return Boolean(ANYWHERE[key] || onAnswer);
}

function reusable() {
  const typed = $("comment").value.trim().toLowerCase();
  const isLike = (text) => text.toLowerCase().includes(typed) && text.toLowerCase() !== typed;
  return questionOf(sheet.question).comments.filter(isLike).slice(0, 6);
}

function pickComment(text) {
  $("comment").value = text;
  $("work").focus();
}

function offerComments(place) {
  reusedPlace = Math.max(-1, Math.min(place, reusable().length - 1));
  drawComments(reusable(), reusedPlace, pickComment);
  drawStatus();
}

/** False if the key is just typing. */
function commentKey(event) {
  const isOneLine = !$("comment").value.includes("\n");
  if (event.key === "Enter" && !event.shiftKey) pickComment(reusable()[reusedPlace] ?? $("comment").value);
  else if (event.key === "Escape") $("work").focus();
  else if (event.key === "ArrowDown" && isOneLine && reusable().length) offerComments(reusedPlace + 1);
  else if (event.key === "ArrowUp" && reusedPlace >= 0) offerComments(reusedPlace - 1);
  else return false;
  return true;
}

/** False if the key is left to the browser. */
function onKey(event) {
  const { key } = event;
  if (document.activeElement === $("comment")) return commentKey(event);
  if (document.activeElement === $("score")) {
    if (key === "Escape") isScoreTyped = false;
    if (key !== "Enter" && key !== "Escape") return false;
    $("work").focus();
    return true;
  }
  if ((event.ctrlKey || event.metaKey) && key === "z") return press("u");
  const isModified = (event.ctrlKey || event.metaKey || event.altKey) && !"[]".includes(key); // some layouts need AltGr
  if (isModified || event.metaKey || (event.repeat && !key.startsWith("Arrow"))) return false;
  if (key === "Enter" && document.activeElement instanceof HTMLButtonElement) return false;
  return press(key.length === 1 ? key.toLowerCase() : key);
}

/** As the browser would have, had the key not been held. */
function typeHeldKey(event) {
  if (onKey(event) || !isInField()) return;
  if (event.key === "Backspace") document.execCommand("delete");
  else document.execCommand("insertText", false, event.key.length === 1 ? event.key : "");
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if ($("zero").open && event.key === "y") return $("zero").close("yes");
  if (document.querySelector("dialog[open]") || event.target === $("queue")) return;
  if (holdKey(event, typeHeldKey) || onKey(event)) event.preventDefault();
});

let isScoreTyped = false;
$("score").onfocus = () => (isScoreTyped = true);
$("score").onblur = () => {
  const [text, isMeant] = [$("score").value.trim(), isScoreTyped];
  if (document.activeElement === $("score")) return; // the window lost the focus, and the number may be unfinished
  act(() => (isMeant && text !== shownScore() ? typedScore(text) : draw()));
};
$("score").oninput = drawStatus;
$("comment").onfocus = $("comment").oninput = () => offerComments(-1);
$("comment").onblur = () => {
  const comment = $("comment").value.trim();
  drawComments([]);
  act(() => change({ comment }));
};
$("queue").onchange = () => {
  const id = $("queue").value;
  $("queue").blur();
  act(() => enter(id));
};
for (const button of document.querySelectorAll("[data-key]")) {
  button.onclick = () => (button.blur(), press(button.dataset.key));
}
addEventListener("beforeunload", (event) => {
  if (saves.unsaved().length || isTyping() || store.isAtRisk()) event.preventDefault();
});

document.body.classList.toggle("packet", Boolean(packet));
act(() => {
  const left = new URLSearchParams(location.hash.slice(1));
  const [handle, question] = (left.get("at") ?? "").split(" ");
  return reload(left.get("queue"), question && { handle, question });
});
if (!packet) setTimeout(watchForNews, NEWS_MS);
