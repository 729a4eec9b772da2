// The box for a comment, which suggests earlier comments. What is typed there is saved when the focus leaves it.

import { act } from "./actions.js";
import { byId, element, focusAnswer } from "./dom.js";
import { changeEntry } from "./marking.js";
import { currentQuestion, state } from "./state.js";
import { drawStatus } from "./view.js";

const MOST_SUGGESTIONS = 6;
const NONE = -1;
const box = byId("comment");
let selectedIndex = NONE;

export function setUpCommentBox() {
  box.addEventListener("focus", () => showSuggestions(NONE));
  box.addEventListener("input", () => showSuggestions(NONE));
  box.addEventListener("blur", () => {
    const comment = box.value.trim();
    byId("reused").replaceChildren();
    act(() => changeEntry({ ...state.sheet.entry, comment }));
  });
}

export function focusComment() {
  box.focus();
}

/** False if the key is left to the browser. */
export function onKeyInCommentBox({ key, shiftKey }) {
  const canSelectBelow = !box.value.includes("\n") && suggestions().length > 0;
  if (key === "Enter" && !shiftKey) finishWith(suggestions()[selectedIndex] ?? box.value);
  else if (key === "Escape") focusAnswer();
  else if (key === "ArrowDown" && canSelectBelow) showSuggestions(selectedIndex + 1);
  else if (key === "ArrowUp" && selectedIndex !== NONE) showSuggestions(selectedIndex - 1);
  else return false;
  return true;
}

/** The earlier comments on this question that contain what has been typed. */
function suggestions() {
  const typed = box.value.trim().toLowerCase();
  const isMatch = (comment) => comment.toLowerCase().includes(typed) && comment.toLowerCase() !== typed;
  return currentQuestion().comments.filter(isMatch).slice(0, MOST_SUGGESTIONS);
}

function showSuggestions(indexToSelect) {
  const comments = suggestions();
  selectedIndex = Math.min(indexToSelect, comments.length - 1);
  byId("reused").replaceChildren(...comments.map(suggestionRow));
  drawStatus();
}

function suggestionRow(comment, index) {
  const row = element("div", { role: "option", ariaSelected: String(index === selectedIndex) }, comment);
  row.addEventListener("mousedown", (event) => {
    event.preventDefault(); // or else the box would lose the focus first, and save what was typed
    finishWith(comment);
  });
  return row;
}

function finishWith(comment) {
  box.value = comment;
  focusAnswer();
}
