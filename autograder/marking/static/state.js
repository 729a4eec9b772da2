// What the page knows, and which answer it shows.
//
// A sheet is one answer with its entry, as marking/sheets.py makes it. A queue is a list of answers to go through, and
// each place in it is { handle, question, isWaiting }. Every question has a queue, and so do the doubts.

import { DeskStore } from "./desk-store.js";
import { byId } from "./dom.js";
import { DOUBTS, keyOf, STUDENT } from "./ids.js";
import { PacketStore } from "./packet-store.js";
import { SaveQueue } from "./saving.js";

const packet = JSON.parse(byId("packet").textContent);

export const isPacket = packet !== null;
export const store = isPacket ? new PacketStore(packet) : new DeskStore();
export const saves = new SaveQueue(store);

export const state = {
  /** The questions and the queues, as last loaded from the store. */
  overview: null,
  queueId: null,
  /** The index, in that queue, of the answer that is shown. */
  index: 0,
  /** The answer that is shown. Null if the queue is empty. */
  sheet: null,
  /** The { handle, name } of the student whom the marker last searched for. */
  foundStudent: null,
  areNamesShown: false,
};

export function questionWithId(id) {
  return state.overview.questions.find((question) => question.id === id);
}

export function currentQuestion() {
  return questionWithId(state.sheet.question);
}

export function currentQueue() {
  return state.overview.queues[state.queueId];
}

/** -1 if the queue does not have this answer, or if there is no such queue or answer. */
export function indexInQueue(queueId, answer) {
  const queue = state.overview.queues[queueId];
  if (!queue || !answer) return -1;
  return queue.findIndex((place) => keyOf(place) === keyOf(answer));
}

export function hasWaiting(queueId) {
  return state.overview.queues[queueId].some((place) => place.isWaiting);
}

/** The ids of the queues that need a person: the questions that are marked by hand, and then the doubts. */
export function queuesToMark() {
  const { questions, queues } = state.overview;
  const ids = questions.filter((question) => question.byHand).map((question) => question.id);
  return queues[DOUBTS] ? [...ids, DOUBTS] : ids;
}

/** False if the sheet and the overview were loaded on different sides of a change to the rubric. */
export function hasCurrentRubric(sheet) {
  return sheet.rubricRevision === questionWithId(sheet.question)?.rubricRevision;
}

/** Note, in every queue that has this answer, whether it still waits for a mark. */
export function updateQueues(sheet) {
  for (const queueId of [sheet.question, DOUBTS, STUDENT]) {
    const index = indexInQueue(queueId, sheet);
    if (index >= 0) state.overview.queues[queueId][index].isWaiting = sheet.score === null;
  }
}

/** The other waiting doubts that have the same question and cause as the answer that is shown. */
export function similarDoubts() {
  const { overview, sheet } = state;
  const cause = sheet && overview.causes?.[keyOf(sheet)];
  if (!cause) return [];
  const others = overview.queues[DOUBTS].filter((place) => place.isWaiting && keyOf(place) !== keyOf(sheet));
  return others.filter((place) => place.question === sheet.question && overview.causes[keyOf(place)] === cause);
}
