// Edit the rubric of the question that is shown.

import { whileLoading } from "./actions.js";
import { showDialog } from "./dialogs.js";
import { byId, element, setNotice } from "./dom.js";
import { addStep } from "./history.js";
import { WHOLE_FILE } from "./ids.js";
import { reload } from "./navigation.js";
import { Refusal } from "./saving.js";
import { currentQuestion, questionWithId, saves, store } from "./state.js";
import { drawStatus } from "./view.js";

/** The server gives a new item its id. */
const NEW_ITEM = { id: 0, points: 1, text: "" };

export async function editRubric() {
  const { id, byHand, rubric } = currentQuestion();
  if (!byHand || id === WHOLE_FILE) return;
  let items = await askForItems(rubric, "");
  while (items) {
    const before = questionWithId(id);
    const problem = await saveRubric(before, items);
    if (!problem) return addStep({ question: id, rubric: before.rubric, after: questionWithId(id).rubricRevision });
    items = await askForItems(items, problem);
  }
}

/** Returns why the rubric was not changed, or an empty text if it was. */
export async function saveRubric(question, items) {
  await saves.finished();
  byId("status").textContent = "Saving the rubric…";
  try {
    await whileLoading(store.editRubric(question, items));
  } catch (error) {
    if (error instanceof Refusal) await reload();
    else drawStatus();
    return `The rubric was not changed. ${error.message}`;
  }
  await reload();
  setNotice("The rubric is changed, for everyone.");
  return "";
}

/** The edited items, or null if the marker cancelled. `problem` says why these items were refused. */
async function askForItems(items, problem) {
  const rows = [...items, NEW_ITEM, NEW_ITEM, NEW_ITEM].map(({ id, points, text }) => ({
    id,
    pointsBox: element("input", { type: "number", step: "any", required: true, value: points, ariaLabel: "Points" }),
    textBox: element("input", { value: text, maxLength: 1000, placeholder: "A new item", ariaLabel: "Item" }),
  }));
  byId("rows").replaceChildren(...rows.map((row) => element("div", {}, row.pointsBox, row.textBox)));
  byId("refusal").textContent = problem;
  const reply = await showDialog("editor");
  if (reply !== "save") return null;
  return rows
    .map((row) => ({ id: row.id, points: row.pointsBox.valueAsNumber, text: row.textBox.value.trim() }))
    .filter((item) => item.text);
}
