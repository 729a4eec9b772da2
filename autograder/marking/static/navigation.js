// Choose which answer is shown.

import { act, whileLoading } from "./actions.js";
import { byId, focusAnswer, setNotice } from "./dom.js";
import { DOUBTS, keyOf } from "./ids.js";
import { clearCache, loadOverview, loadSheet, preloadSheet } from "./loading.js";
import { takeCandidate, toggleItem } from "./marking.js";
import {
  currentQueue,
  hasCurrentRubric,
  hasWaiting,
  indexInQueue,
  queuesToMark,
  saves,
  state,
  updateQueues,
} from "./state.js";
import { draw, drawSheet } from "./view.js";

export async function show(queueId, index) {
  const place = state.overview.queues[queueId][index];
  const sheet = place ? await whileLoading(loadSheet(place)) : null;
  if (sheet && !hasCurrentRubric(sheet)) return reload(queueId, place);
  Object.assign(state, { queueId, index, sheet });
  byId("main").hidden = !sheet;
  setNotice(sheet ? "" : "There is nothing here to mark.");
  writeAddress();
  if (sheet) {
    updateQueues(sheet);
    drawSheet({ onItem: clickHandler(toggleItem), onCandidate: clickHandler(takeCandidate) });
    focusAnswer();
    const nextIndex = nextWaitingIndex();
    if (nextIndex >= 0) preloadSheet(currentQueue()[nextIndex]);
  }
  draw();
}

/** The button gives up the focus, or else Enter would press it again. */
function clickHandler(action) {
  return (index) =>
    act(() => {
      focusAnswer();
      return action(index);
    });
}

/** Load everything again, and show `answer` in whichever queue now has it. `queueId` is tried first. */
export async function reload(queueId = state.queueId, answer = state.sheet) {
  await whileLoading(saves.finished());
  clearCache();
  await whileLoading(loadOverview());
  for (const candidateId of [queueId, answer?.question, DOUBTS]) {
    const index = indexInQueue(candidateId, answer);
    if (index >= 0) return show(candidateId, index);
  }
  return openQueue(state.overview.queues[queueId] ? queueId : firstQueueId());
}

function firstQueueId() {
  const ids = queuesToMark();
  return ids.find(hasWaiting) ?? ids[0] ?? state.overview.questions[0].id;
}

/** Show the queue's first unmarked answer, or else its first answer. */
export function openQueue(queueId) {
  const index = state.overview.queues[queueId].findIndex((place) => place.isWaiting);
  return show(queueId, Math.max(index, 0));
}

/** `step` is 1 for the next queue, and -1 for the one before. */
export function moveToQueue(step) {
  const ids = queuesToMark();
  const index = ids.indexOf(state.queueId) + step;
  return openQueue(ids.at(index % ids.length));
}

/** `step` is 1 for the next answer in the queue, and -1 for the one before. */
export async function moveToAnswer(step) {
  const index = state.index + step;
  if (currentQueue()[index]) await show(state.queueId, index);
}

/** The index of the queue's next unmarked answer, going round from the end to the start. -1 if there is no other. */
export function nextWaitingIndex() {
  const queue = currentQueue();
  for (let step = 1; step < queue.length; step += 1) {
    const index = (state.index + step) % queue.length;
    if (queue[index].isWaiting) return index;
  }
  return -1;
}

/** The page's address names the answer that is shown, so that reloading the page comes back to it. */
function writeAddress() {
  const fragment = new URLSearchParams({ queue: state.queueId, at: state.sheet ? keyOf(state.sheet) : "" });
  history.replaceState(null, "", `#${fragment}`);
}

export function showAnswerInAddress() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [handle, question] = (fragment.get("at") ?? "").split(" ");
  return reload(fragment.get("queue"), question ? { handle, question } : null);
}
