// Start the page, at the desk or in a packet. state.js explains its terms, and commands.js lists what the keys do.

import { act, holdClick } from "./actions.js";
import { runCommand } from "./commands.js";
import { setUpCommentBox } from "./comment-box.js";
import { showMessage } from "./dialogs.js";
import { byId } from "./dom.js";
import { onKeyDown } from "./keyboard.js";
import { openQueue, reload, showAnswerInAddress } from "./navigation.js";
import { discardTypedScore, setUpScoreBox } from "./score-box.js";
import { isPacket, saves, state, store, updateQueues } from "./state.js";
import { draw, drawStatus, hasUnsavedTyping } from "./view.js";
import { watchForChanges } from "./watching.js";

function onSaved(sheet, stored) {
  Object.assign(sheet, stored);
  updateQueues(sheet);
  draw();
}

function onRefused(sheet, entry, reason) {
  discardTypedScore();
  document.activeElement.blur(); // so that a comment being typed is saved before the page moves
  act(async () => {
    await reload(state.queueId, sheet);
    let message = `Your change to this answer was not saved. ${reason} The page now shows what is stored.`;
    const isCommentLost = entry.comment && entry.comment !== state.sheet?.entry.comment;
    if (isCommentLost) message += ` Your comment was: ${entry.comment}`;
    await showMessage(message);
  });
}

function onMenuChange() {
  const queueId = byId("queue").value;
  byId("queue").blur();
  act(() => openQueue(queueId));
}

function warnBeforeClosing(event) {
  const wouldLoseWork = saves.unsavedSheets().length > 0 || hasUnsavedTyping() || store.wouldLoseMarksOnClosing();
  if (wouldLoseWork) event.preventDefault();
}

saves.listeners = { onSaved, onRefused, onProgress: drawStatus };
setUpScoreBox();
setUpCommentBox();
byId("queue").addEventListener("change", onMenuChange);
for (const button of document.querySelectorAll("[data-key]")) {
  button.addEventListener("click", () => {
    button.blur();
    runCommand(button.dataset.key);
  });
}
document.addEventListener("keydown", onKeyDown);
document.addEventListener("pointerdown", holdClick);
window.addEventListener("beforeunload", warnBeforeClosing);

document.body.classList.toggle("packet", isPacket);
act(showAnswerInAddress);
if (!isPacket) watchForChanges();
