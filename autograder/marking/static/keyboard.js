// Decide whether a key is a command, is typing, or is left to the browser.

import { holdKey } from "./actions.js";
import { runCommand } from "./commands.js";
import { onKeyInCommentBox } from "./comment-box.js";
import { isDialogOpen } from "./dialogs.js";
import { byId, hasFocus, isInTextBox } from "./dom.js";
import { onKeyInScoreBox } from "./score-box.js";

export function onKeyDown(event) {
  if (event.isComposing) return;
  if (byId("zero").open && event.key === "y") return byId("zero").close("yes");
  if (isDialogOpen() || event.target === byId("queue")) return;
  if (holdKey(event, repeatHeldKey) || handleKey(event)) event.preventDefault();
}

/** False if the key is left to the browser. */
function handleKey(event) {
  if (hasFocus("comment")) return onKeyInCommentBox(event);
  if (hasFocus("score")) return onKeyInScoreBox(event);

  const { key, ctrlKey, metaKey, altKey } = event;
  if ((ctrlKey || metaKey) && key === "z") return runCommand("u");
  const mayNeedAltGr = key === "[" || key === "]"; // browsers report AltGr as Ctrl and Alt
  const isShortcut = metaKey || ((ctrlKey || altKey) && !mayNeedAltGr);
  const isUnwantedRepeat = event.repeat && !key.startsWith("Arrow");
  const pressesButton = key === "Enter" && document.activeElement instanceof HTMLButtonElement;
  if (isShortcut || isUnwantedRepeat || pressesButton) return false;
  return runCommand(key.length === 1 ? key.toLowerCase() : key);
}

/** The browser did not type a key that was held, so it is typed here. */
function repeatHeldKey(event) {
  if (handleKey(event) || !isInTextBox()) return;
  if (event.key === "Backspace") document.execCommand("delete");
  else document.execCommand("insertText", false, event.key.length === 1 ? event.key : "");
}
