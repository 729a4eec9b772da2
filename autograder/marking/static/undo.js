// Undo the latest step, unless what it changed has been changed again elsewhere.

import { whileLoading } from "./actions.js";
import { showMessage } from "./dialogs.js";
import { setNotice } from "./dom.js";
import { isSameEntry } from "./entries.js";
import { takeLastStep } from "./history.js";
import { keyOf } from "./ids.js";
import { setEntry } from "./marking.js";
import { reload, show } from "./navigation.js";
import { saveRubric } from "./rubric-editor.js";
import { indexInQueue, saves, state, store } from "./state.js";

export function undo() {
  const step = saves.failure ? null : takeLastStep();
  if (!step) throw new Error("There is nothing that can be undone now.");
  if (step.settled) return undoSettling(step);
  if (step.rubric) return undoRubricEdit(step);
  return undoMark(step);
}

async function undoSettling(step) {
  await whileLoading(store.unsettle(step));
  await reload();
  setNotice("Undone.");
}

async function undoRubricEdit(step) {
  const problem = await saveRubric({ id: step.question, rubricRevision: step.after }, step.rubric);
  if (problem) await showMessage("The rubric has since been changed, so that edit was not undone.");
}

async function undoMark(step) {
  const index = indexInQueue(step.queueId, step);
  if (index >= 0) await show(step.queueId, index);
  else await reload(step.queueId, step);
  const { sheet } = state;
  const isUnchanged = sheet && keyOf(sheet) === keyOf(step) && isSameEntry(sheet.entry, step.after);
  if (!isUnchanged) return showMessage("That mark has since been changed, so it was not undone.");
  setEntry(step.before);
  setNotice("Undone.");
}
