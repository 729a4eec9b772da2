// Show everything that the student handed in. A file that cannot be read is downloaded instead.

import { showDialog } from "./dialogs.js";
import { byId, saveFile } from "./dom.js";
import { state, store } from "./state.js";

export async function showWholeNotebook() {
  const { html, base64, fileName } = await store.notebook(state.sheet);
  if (fileName) {
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    saveFile(new Blob([bytes]), fileName);
  } else {
    byId("notebook").lastElementChild.innerHTML = html;
    await showDialog("notebook");
  }
}
