// Go to the next unmarked answer, or say what is left to do.

import { whileLoading } from "./actions.js";
import { setNotice } from "./dom.js";
import { nextWaitingIndex, show } from "./navigation.js";
import { currentQueue, hasWaiting, isPacket, queuesToMark, saves, state, store } from "./state.js";
import { followChanges } from "./watching.js";

export async function showNextUnmarked() {
  while (nextWaitingIndex() >= 0) {
    await show(state.queueId, nextWaitingIndex());
    // If it no longer waits, another tab has marked it.
    if (currentQueue()[state.index].isWaiting) return;
  }
  if (await mayHaveNewWork()) {
    await followChanges();
    if (nextWaitingIndex() >= 0) return showNextUnmarked();
  }
  setNotice(whatIsLeft());
}

async function mayHaveNewWork() {
  if (isPacket || saves.failure) return false;
  return whileLoading(saves.finished().then(() => store.hasChangedElsewhere()));
}

/** watching.js knows these notices by their first words. */
function whatIsLeft() {
  if (hasWaiting(state.queueId)) return "This is the last one here that is unmarked.";
  if (queuesToMark().some(hasWaiting)) return "These are all marked. Press ] for the next question, or the doubts.";
  if (isPacket) return "Everything is marked. Press x to save the file of marks, and send it to the instructor.";
  const { held } = state.overview;
  if (held) return `Everything is marked. ${held} grades wait for other reasons, which the class report gives.`;
  return "Everything is marked.";
}
