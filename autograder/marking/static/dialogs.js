// Ask the marker something, in one of the dialogs of desk.html.

import { dropHeldInput } from "./actions.js";
import { byId, focusAnswer } from "./dom.js";

/** Resolves, when the dialog closes, to the value of the button that closed it. Esc gives an empty text. */
export async function showDialog(id) {
  const dialog = byId(id);
  dialog.returnValue = "";
  dialog.showModal();
  dropHeldInput(); // it was typed before the marker had read the dialog
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  focusAnswer();
  return dialog.returnValue;
}

export function showMessage(text) {
  byId("message").firstElementChild.textContent = text;
  return showDialog("message");
}

export function isDialogOpen() {
  return document.querySelector("dialog[open]") !== null;
}
