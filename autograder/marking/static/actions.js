// Run one action at a time. Keys that are typed meanwhile are held until it is over.
//
// Suppose that the marker types n, c and "fine" while the next answer loads. The letters belong in that answer's
// comment. If they were not held, they would give full marks, show names, move on and open the rubric.

import { byId, setNotice } from "./dom.js";

const LONG_WAIT_MS = 1000;
const PAUSE_MS = 700;
/** For each key or click that is held, a function that repeats it. */
let heldInput = [];
let lastAction = Promise.resolve();
let actionsLeft = 0;
let lastIgnoredAt = -Infinity;

/** Run `action` after all the earlier ones. If it throws an error, the message is shown. */
export function act(action) {
  setActionsLeft(actionsLeft + 1);
  lastAction = lastAction.then(async () => {
    try {
      await action();
    } catch (error) {
      setNotice(error.message);
    }
    setActionsLeft(actionsLeft - 1);
    while (!actionsLeft && heldInput.length) {
      const repeatInput = heldInput.shift();
      repeatInput();
    }
  });
}

function setActionsLeft(count) {
  actionsLeft = count;
  byId("main").setAttribute("aria-busy", count > 0);
}

/** Wait for `promise`. After a long wait the held keys are dropped, as the marker has not seen what they would mark. */
export async function whileLoading(promise) {
  const start = Date.now();
  try {
    return await promise;
  } finally {
    if (Date.now() - start > LONG_WAIT_MS && heldInput.length) {
      ignoreKeysUntilPause();
      dropHeldInput();
      // Later, because showing the answer clears the notice.
      setTimeout(() => setNotice("What you typed while this was loading was ignored."));
    }
  }
}

export function dropHeldInput() {
  heldInput = [];
}

/** The rest of a word that is being typed must not be taken for commands. */
export function ignoreKeysUntilPause() {
  lastIgnoredAt = Date.now();
}

/** False if the key can be acted on now. Otherwise it is ignored, or passed to `repeatKey` later. */
export function holdKey(event, repeatKey) {
  const isBrowserShortcut = (event.ctrlKey || event.metaKey) && event.key !== "z";
  const isFunctionKey = /^F\d/.test(event.key);
  if (isBrowserShortcut || isFunctionKey) return false;
  if (Date.now() - lastIgnoredAt < PAUSE_MS) {
    ignoreKeysUntilPause();
    setNotice("The page changed as you typed, so those keys were ignored.");
    return true;
  }
  if (!actionsLeft) return false;
  heldInput.push(() => repeatKey(event));
  return true;
}

/** A text box that is clicked during a wait loses the focus when the answer arrives. This gives the focus back. */
export function holdClick(event) {
  if (actionsLeft && event.target.matches("#comment, #score")) heldInput.push(() => event.target.focus());
}
