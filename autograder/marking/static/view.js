// Draw the page from the state. Only HTML that mlr has made and escaped is set as HTML.

import { byId, element, hasFocus } from "./dom.js";
import { entryToKeep } from "./entries.js";
import { DOUBTS, STUDENT } from "./ids.js";
import { formatScore, formatWithSign } from "./numbers.js";
import { scoreOf } from "./scoring.js";
import { currentQuestion, currentQueue, hasCurrentRubric, saves, similarDoubts, state, store } from "./state.js";

/** The keys that choose between marks that disagree. The letters c to f have other uses. */
export const CANDIDATE_KEYS = ["a", "b", "g", "h"];
const ITEMS_WITH_KEYS = 9;

export function drawTitle() {
  const { name, warning } = state.overview;
  byId("warning").textContent = warning ?? "";
  byId("set").textContent = name;
  document.title = `Marking ${name}`;
}

/**
 * Draw the parts that stay the same while an answer is marked. The buttons are among them, because one that was
 * replaced in the middle of a click would lose the click. Each handler is given the index of its button.
 */
export function drawSheet({ onItem, onCandidate }) {
  const { sheet, queueId } = state;
  const question = currentQuestion();
  const hasSeveralQuestions = queueId === DOUBTS || queueId === STUDENT;
  byId("prompt").innerHTML = question.prompt;
  if (hasSeveralQuestions) byId("prompt").prepend(element("strong", {}, question.title));
  byId("answer").innerHTML = sheet.html;
  byId("notes").innerHTML = question.notes;
  byId("model").innerHTML = question.model;
  byId("model-heading").hidden = !question.model;
  byId("work").scrollTop = 0;
  scrollTo(0, 0); // on a phone, it is the whole page that scrolls
  byId("comment").value = sheet.entry.comment;
  const candidates = sheet.candidates.map((candidate, index) => candidateButton(candidate, index, onCandidate));
  byId("candidates").replaceChildren(...candidates);
  byId("rubric").replaceChildren(...question.rubric.map((item, index) => itemButton(item, index, onItem)));
}

/** A candidate is one of the marks that disagree. */
function candidateButton({ marker, entry }, index, onClick) {
  const whose = marker ? `the mark of ${marker}` : "your mark";
  const score = formatScore(scoreOf(currentQuestion(), entry));
  const button = element("button", { onclick: () => onClick(index) }, `Take ${whose}, ${score}`);
  if (entry.comment) button.append(", and its comment");
  if (CANDIDATE_KEYS[index]) button.append(" ", element("kbd", {}, CANDIDATE_KEYS[index]));
  return button;
}

function itemButton(item, index, onClick) {
  return element(
    "button",
    { className: "item", onclick: () => onClick(index) },
    index < ITEMS_WITH_KEYS ? element("kbd", {}, String(index + 1)) : element("span"),
    element("span", { className: "tick" }, "✓"),
    element("span", {}, formatWithSign(item.points)),
    element("span", { innerHTML: item.html }),
  );
}

/** Draw everything that a mark can change. */
export function draw() {
  const { sheet, queueId } = state;
  drawMenu();
  if (sheet && hasCurrentRubric(sheet)) drawMark(currentQuestion(), sheet);
  const similarCount = similarDoubts().length;
  byId("together").hidden = !similarCount;
  byId("together").firstElementChild.textContent = `Settle together with ${similarCount} more`;
  byId("place").textContent = sheet ? `Answer ${state.index + 1} of ${currentQueue().length}` : "";
  const isNameShown = state.areNamesShown || queueId === STUDENT;
  byId("name").textContent = sheet && isNameShown ? sheet.name : "";
  drawStatus();
}

function drawMenu() {
  const { questions, queues } = state.overview;
  const menu = byId("queue");
  const automatic = element("optgroup", { label: "Checked automatically" });
  menu.replaceChildren();
  for (const question of questions) {
    const parent = question.byHand ? menu : automatic;
    parent.append(menuOption(question.id, question.title));
  }
  if (queues[DOUBTS]) menu.append(menuOption(DOUBTS, "Doubts"));
  if (queues[STUDENT]) menu.append(menuOption(STUDENT, state.foundStudent.name));
  if (automatic.children.length) menu.append(automatic);
  menu.value = state.queueId;
  byId("progress").max = currentQueue().length || 1;
  byId("progress").value = currentQueue().filter((place) => !place.isWaiting).length;
}

function menuOption(queueId, title) {
  const waitingCount = state.overview.queues[queueId].filter((place) => place.isWaiting).length;
  return new Option(`${title} (${waitingCount || "none"} left)`, queueId);
}

function drawMark(question, sheet) {
  const { entry } = sheet;
  for (const [index, item] of question.rubric.entries()) {
    byId("rubric").children[index].setAttribute("aria-pressed", Boolean(entry.ticked?.includes(item.id)));
  }
  if (!hasFocus("score")) byId("score").value = enteredScore();
  if (!hasFocus("comment")) byId("comment").value = entry.comment;
  byId("out-of").textContent = `of ${formatScore(question.points)}`;
  byId("basis").textContent = notesOnScore(question, sheet).join(" ");

  const kept = entryToKeep(sheet);
  byId("keep").hidden = !kept;
  if (kept) {
    const what = sheet.earlier ? "earlier mark" : "automatic score";
    byId("keep").firstElementChild.textContent = `Keep the ${what}, ${formatScore(scoreOf(question, kept))} `;
  }
}

function notesOnScore(question, sheet) {
  const { entry } = sheet;
  const notes = [];
  if (scoreOf(question, entry) === null) {
    notes.push(sheet.score === null ? "Not marked." : `Automatic score: ${formatScore(sheet.automatic)}.`);
  }
  if (entry.adjustment) notes.push(`With an adjustment of ${formatWithSign(entry.adjustment)}.`);
  if (sheet.extraCredit) notes.push(`Plus ${formatScore(sheet.extraCredit)} of extra credit, from Formgrader.`);
  const gains = question.rubric.reduce((total, item) => total + Math.max(item.points, 0), 0);
  if (question.fromFull) {
    notes.push("It starts from full marks.");
  } else if (gains && formatScore(gains) !== formatScore(question.points)) {
    notes.push(`The items add up to ${formatScore(gains)}.`);
  }
  return notes;
}

/** Say in the top right corner whether everything is saved. */
export function drawStatus() {
  byId("status").textContent = statusText();
  byId("status").className = saves.failure ? "failed" : "";
}

function statusText() {
  const unsavedCount = saves.unsavedSheets().length;
  if (saves.failure) {
    const answers = unsavedCount === 1 ? "answer" : `${unsavedCount} answers`;
    return `Not saved: your last ${answers}. ${saves.failure}`;
  }
  if (hasUnsavedTyping()) return "Press Enter to save";
  return unsavedCount ? "Saving…" : store.savedStatus();
}

/** What the score box shows when nobody is typing in it. */
export function enteredScore() {
  return formatScore(scoreOf(currentQuestion(), state.sheet.entry));
}

export function hasUnsavedTyping() {
  if (!state.sheet) return false;
  const hasNewScore = hasFocus("score") && byId("score").value.trim() !== enteredScore();
  const hasNewComment = byId("comment").value.trim() !== state.sheet.entry.comment;
  return hasNewScore || hasNewComment;
}
