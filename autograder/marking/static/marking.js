// Change the entry of the answer that is shown.

import { showDialog } from "./dialogs.js";
import { setNotice } from "./dom.js";
import { entryToKeep, isSameEntry, withFullMarks, withItems, withItemToggled } from "./entries.js";
import { addStep } from "./history.js";
import { scoreOf } from "./scoring.js";
import { currentQuestion, saves, state, updateQueues } from "./state.js";
import { draw } from "./view.js";

/** Make a change that can be undone. Before a doubt is settled at 0, the marker is asked. */
export async function changeEntry(entry) {
  if (saves.failure) throw new Error("Marking is paused until the marks that you have made are saved.");
  const { sheet, queueId } = state;
  const question = currentQuestion();
  const before = sheet.entry;
  if (isSameEntry(entry, before)) return draw();
  const becomesZero = scoreOf(question, entry) === 0 && scoreOf(question, before) !== 0;
  if (sheet.isDoubt && becomesZero) {
    const reply = await showDialog("zero");
    if (reply !== "yes") return draw();
  }
  addStep({ queueId, handle: sheet.handle, question: sheet.question, before, after: entry });
  setEntry(entry);
}

/** Show the entry at once, and start to save it. */
export function setEntry(entry) {
  const { sheet } = state;
  const question = currentQuestion();
  const scoreIfUnmarked = sheet.isDoubt ? null : sheet.automatic;
  sheet.entry = entry;
  sheet.score = scoreOf(question, entry) ?? scoreIfUnmarked;
  if (entry.comment) question.comments = [...new Set([entry.comment, ...question.comments])];
  saves.add(sheet, entry);
  updateQueues(sheet);
  setNotice("");
  draw();
}

export async function toggleItem(index) {
  const item = currentQuestion().rubric[index];
  if (item) await changeEntry(withItemToggled(state.sheet.entry, item.id));
}

export function giveNoItems() {
  return changeEntry(withItems(state.sheet.entry, []));
}

export function giveFullMarks() {
  return changeEntry(withFullMarks(state.sheet.entry, currentQuestion()));
}

/** Settle a doubt at the earlier mark or the automatic score. */
export async function keepScore() {
  const entry = entryToKeep(state.sheet);
  if (entry) await changeEntry(entry);
}

/** Take one of the marks that disagree, together with its comment. */
export async function takeCandidate(index) {
  const candidate = state.sheet.candidates[index];
  if (candidate) await changeEntry(candidate.entry);
}
