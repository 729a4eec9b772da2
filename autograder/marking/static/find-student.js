// Show all the answers of one student, who is found by name or id.

import { whileLoading } from "./actions.js";
import { showDialog } from "./dialogs.js";
import { byId } from "./dom.js";
import { STUDENT } from "./ids.js";
import { clearCache, loadOverview } from "./loading.js";
import { show } from "./navigation.js";
import { questionWithId, saves, state, store } from "./state.js";

export async function findStudent() {
  let text = await askForStudent("", "");
  while (text) {
    try {
      return await showStudent(text);
    } catch (error) {
      text = await askForStudent(text, error.message);
    }
  }
}

async function showStudent(text) {
  state.foundStudent = await store.findStudent(text);
  await whileLoading(saves.finished().then(loadOverview));
  clearCache();
  const firstByHand = state.overview.queues[STUDENT].findIndex((place) => questionWithId(place.question).byHand);
  await show(STUDENT, Math.max(firstByHand, 0));
}

/** The id or name that was typed, or null if the marker cancelled. `problem` says why `text` found nobody. */
async function askForStudent(text, problem) {
  byId("wanted").value = text;
  byId("not-found").textContent = problem;
  const reply = await showDialog("finder");
  return reply === "find" ? byId("wanted").value.trim() : null;
}
