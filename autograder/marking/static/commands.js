// What each key does. A button with a `data-key` attribute does the same as that key.

import { act } from "./actions.js";
import { focusComment } from "./comment-box.js";
import { focusAnswer } from "./dom.js";
import { findStudent } from "./find-student.js";
import { DOUBTS } from "./ids.js";
import { giveFullMarks, giveNoItems, keepScore, takeCandidate, toggleItem } from "./marking.js";
import { moveToAnswer, moveToQueue, openQueue } from "./navigation.js";
import { showNextUnmarked } from "./next-answer.js";
import { editRubric } from "./rubric-editor.js";
import { selectScore, startScoreWith } from "./score-box.js";
import { settleTogether } from "./settling.js";
import { currentQuestion, isPacket, saves, state, store } from "./state.js";
import { undo } from "./undo.js";
import { CANDIDATE_KEYS, draw } from "./view.js";
import { showWholeNotebook } from "./whole-notebook.js";

const SHARED_COMMANDS = {
  u: undo,
  "]": () => moveToQueue(1),
  "[": () => moveToQueue(-1),
  n: onAnswer(showNextUnmarked),
  Enter: onAnswer(showNextUnmarked),
  ArrowRight: onAnswer(() => moveToAnswer(1)),
  ArrowLeft: onAnswer(() => moveToAnswer(-1)),
  f: onAnswer(giveFullMarks),
  k: onAnswer(keepScore),
  s: onAnswer(selectScore),
  c: onAnswer(focusComment),
};
for (const digit of "0123456789") {
  SHARED_COMMANDS[digit] = onAnswer(() => enterDigit(digit));
}

const DESK_COMMANDS = {
  d: () => openQueue(DOUBTS),
  "/": findStudent,
  e: onAnswer(editRubric),
  i: onAnswer(toggleNames),
  w: onAnswer(showWholeNotebook),
  t: onAnswer(settleTogether),
};
for (const [index, key] of CANDIDATE_KEYS.entries()) {
  DESK_COMMANDS[key] = onAnswer(() => {
    focusAnswer();
    return takeCandidate(index);
  });
}

const PACKET_COMMANDS = { x: saveMarksFile };

const COMMANDS = { ...SHARED_COMMANDS, ...(isPacket ? PACKET_COMMANDS : DESK_COMMANDS) };

/** False if the key has no command. */
export function runCommand(key) {
  const command = COMMANDS[key];
  if (command) act(command);
  return Boolean(command);
}

/** Make a command that does nothing unless an answer is shown. */
function onAnswer(command) {
  return async () => {
    if (state.sheet) await command();
  };
}

function enterDigit(digit) {
  if (!currentQuestion().rubric.length) return startScoreWith(digit);
  return digit === "0" ? giveNoItems() : toggleItem(Number(digit) - 1);
}

function toggleNames() {
  state.areNamesShown = !state.areNamesShown;
  draw();
}

async function saveMarksFile() {
  await saves.finished();
  store.download();
  draw();
}
