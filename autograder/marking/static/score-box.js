// The box for a score. What is typed there is saved when the focus leaves it.

import { act } from "./actions.js";
import { showMessage } from "./dialogs.js";
import { byId, focusAnswer, hasFocus } from "./dom.js";
import { withFreeScore, withScore } from "./entries.js";
import { changeEntry } from "./marking.js";
import { formatScore } from "./numbers.js";
import { currentQuestion, state } from "./state.js";
import { draw, drawStatus, enteredScore } from "./view.js";

const box = byId("score");
let isDiscarded = false;

export function setUpScoreBox() {
  box.addEventListener("focus", () => {
    isDiscarded = false;
  });
  box.addEventListener("input", drawStatus);
  box.addEventListener("blur", onBlur);
}

export function selectScore() {
  box.focus();
  box.select();
}

export function startScoreWith(digit) {
  box.focus();
  box.value = digit;
  drawStatus();
}

/** What is now in the box will not be saved. */
export function discardTypedScore() {
  isDiscarded = true;
}

/** False if the key is left to the browser. */
export function onKeyInScoreBox({ key }) {
  if (key !== "Enter" && key !== "Escape") return false;
  if (key === "Escape") discardTypedScore();
  focusAnswer();
  return true;
}

function onBlur() {
  if (hasFocus("score")) return; // the whole window lost the focus, and the number may be unfinished
  const text = box.value.trim();
  if (isDiscarded) act(draw);
  else act(() => saveScore(text));
}

function saveScore(text) {
  if (text === enteredScore()) return draw();
  const { entry } = state.sheet;
  if (!text) return changeEntry(withFreeScore(entry, null));
  const question = currentQuestion();
  const score = Number(text.replace(",", "."));
  if (score >= 0 && score <= question.points) return changeEntry(withScore(entry, question, score));
  draw();
  return showMessage(`"${text}" was not saved. A score is a number from 0 to ${formatScore(question.points)}.`);
}
