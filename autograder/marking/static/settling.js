// Settle together all the doubts that have one question and one cause.

import { whileLoading } from "./actions.js";
import { showDialog } from "./dialogs.js";
import { byId, setNotice } from "./dom.js";
import { addStep } from "./history.js";
import { reload } from "./navigation.js";
import { formatScore } from "./numbers.js";
import { scoreOf } from "./scoring.js";
import { currentQuestion, saves, similarDoubts, state, store } from "./state.js";

export async function settleTogether() {
  const similarCount = similarDoubts().length;
  if (!similarCount) return;
  const { sheet } = state;
  const question = currentQuestion();
  const count = sheet.score === null ? similarCount + 1 : similarCount;
  const score = scoreOf(question, sheet.entry) ?? question.points;
  byId("alike").textContent = `${count} answers to "${question.title}" wait for the same reason. Settle them all?`;
  byId("each-own").hidden = sheet.automatic === null;
  byId("all-same").textContent = `Give each ${formatScore(score)} of ${formatScore(question.points)}`;
  const reply = await showDialog("settler");
  if (!reply) return;

  await saves.finished();
  const { settled } = await whileLoading(store.settle(sheet, reply === "same" ? score : null));
  addStep({ question: sheet.question, settled });
  await reload();
  setNotice(`Settled ${settled.length}. Press u to undo that.`);
}
