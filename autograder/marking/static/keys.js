// One action at a time. Keys that are typed meanwhile are held, so that each means what it would have meant.
//
// Suppose that the marker types n, c and "fine" while the next answer loads. The letters belong in that answer's
// comment. Taken as they came, they would give full marks, show names, move on and open the rubric.

const PATIENCE_MS = 1000;
const PAUSE_MS = 700;
const heldKeys = [];
let acting = Promise.resolve();
let actionsLeft = 0;
let ignoredAt = -Infinity;

function act(action) {
  actionsLeft += 1;
  acting = acting.then(async () => {
    try {
      await action();
    } catch (error) {
      $("notice").textContent = error.message;
    }
    actionsLeft -= 1;
    while (!actionsLeft && heldKeys.length) heldKeys.shift()();
  });
}

/** After a long wait, the marker cannot have seen what their keys would land on. */
async function whileLoading(promise) {
  const start = Date.now();
  try {
    return await promise;
  } finally {
    if (Date.now() - start > PATIENCE_MS && heldKeys.length) {
      ignoreKeysUntilPause();
      heldKeys.length = 0;
      setTimeout(() => ($("notice").textContent = "What you typed while this was loading was ignored."));
    }
  }
}

/** The rest of a word that is being typed must not be taken for commands. */
function ignoreKeysUntilPause() {
  ignoredAt = Date.now();
}

/** False if the key can be acted on now. Otherwise it is ignored, or given to `typeIt` later. */
function holdKey(event, typeIt) {
  const isShortcut = (event.ctrlKey || event.metaKey) && event.key !== "z";
  if (isShortcut || /^F\d/.test(event.key)) return false;
  if (Date.now() - ignoredAt < PAUSE_MS) {
    ignoreKeysUntilPause();
    $("notice").textContent = "The page changed as you typed, so those keys were ignored.";
  } else if (actionsLeft) {
    heldKeys.push(() => typeIt(event));
  } else {
    return false;
  }
  return true;
}

// A click in a box during a wait is lost when the answer arrives, so what is typed next would be commands.
document.addEventListener("pointerdown", (event) => {
  if (actionsLeft && event.target.matches("#comment, #score")) heldKeys.push(() => event.target.focus());
});
