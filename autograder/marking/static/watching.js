// At the desk, follow what the source notebook, another tab or another command has changed.

import { act, ignoreKeysUntilPause, whileLoading } from "./actions.js";
import { isDialogOpen } from "./dialogs.js";
import { byId, isInTextBox, setNotice } from "./dom.js";
import { cacheAsStale, clearCache, loadOverview } from "./loading.js";
import { reload } from "./navigation.js";
import { hasCurrentRubric, indexInQueue, saves, state, store } from "./state.js";
import { draw, hasUnsavedTyping } from "./view.js";

const INTERVAL_MS = 2000;
/** The notices of next-answer.js, which new work makes untrue. */
const END_OF_QUEUE_NOTICE = /^(Everything is marked|These are all marked|This is the last)/;

export function watchForChanges() {
  setTimeout(async () => {
    try {
      if (!saves.unsavedSheets().length && (await store.hasChangedElsewhere())) act(followChanges);
    } catch {
      // If the desk has stopped, the next mark will say so.
    }
    watchForChanges();
  }, INTERVAL_MS);
}

export async function followChanges() {
  const isMarkerBusy = saves.unsavedSheets().length > 0 || hasUnsavedTyping() || isInTextBox() || isDialogOpen();
  if (isMarkerBusy) return;
  const { sheet, queueId } = state;
  await whileLoading(loadOverview());
  clearCache();
  const index = indexInQueue(queueId, sheet);
  const isStillInQueue = index >= 0;
  if (isStillInQueue && hasCurrentRubric(sheet)) {
    // The answer stays, so that no key marks one that was not read. If it has changed, the server refuses a mark.
    state.index = index;
    cacheAsStale(sheet);
    if (END_OF_QUEUE_NOTICE.test(byId("notice").textContent)) setNotice("");
    return draw();
  }
  await reload();
  if (sheet) {
    ignoreKeysUntilPause();
    setNotice(isStillInQueue ? "The rubric has been changed elsewhere." : "This answer has been changed elsewhere.");
  }
}
