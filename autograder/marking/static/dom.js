// Small helpers for the document.

export function byId(id) {
  return document.getElementById(id);
}

export function element(tag, properties, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function hasFocus(id) {
  return document.activeElement === byId(id);
}

export function isInTextBox() {
  return hasFocus("comment") || hasFocus("score");
}

/** Move the focus to the student's answer, where letters are commands and the arrow keys scroll. */
export function focusAnswer() {
  byId("work").focus();
}

/** Set the line of text under the header. An empty text hides it. */
export function setNotice(text) {
  byId("notice").textContent = text;
}

export function saveFile(blob, fileName) {
  element("a", { href: URL.createObjectURL(blob), download: fileName }).click();
}
