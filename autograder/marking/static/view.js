// Draw the page. Only HTML that mlr made and escaped is set as HTML.

const $ = (id) => document.getElementById(id);
const figure = (number) => String(Math.round(number * 1e4) / 1e4);
const signed = (number) => (number < 0 ? "−" : "+") + figure(Math.abs(number));

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function drawQueues(questions, queues, chosen) {
  function option(id, title) {
    const left = queues[id].filter((place) => place.isWaiting).length;
    return new Option(`${title} (${left ? `${left} left` : "none left"})`, id, false, id === chosen);
  }
  const options = (byHand) => questions.filter((each) => each.byHand === byHand).map((each) => option(each.id, each.title));
  const automatic = options(false).length ? [element("optgroup", { label: "Checked automatically" }, ...options(false))] : [];
  const doubts = queues[DOUBTS] ? [option(DOUBTS, "Doubts")] : [];
  const student = queues[STUDENT] ? [option(STUDENT, foundStudent.name)] : [];
  $("queue").replaceChildren(...options(true), ...doubts, ...student, ...automatic);
  $("progress").max = queues[chosen].length || 1;
  $("progress").value = queues[chosen].filter((place) => !place.isWaiting).length;
}

function drawSheet(question, sheet, needsTitle) {
  $("prompt").innerHTML = question.prompt;
  if (needsTitle) $("prompt").prepend(element("strong", { textContent: question.title }));
  $("answer").innerHTML = sheet.html;
  $("notes").innerHTML = question.notes;
  $("model").innerHTML = question.model;
  $("work").scrollTop = 0;
  $("comment").value = sheet.entry.comment;
  $("model-heading").hidden = !question.model;
}

/** Marks that disagree. Taking one takes its comment too. */
function drawCandidates(question, candidates, onTake) {
  const buttons = candidates.map(({ marker, entry }, place) => {
    const words = `Take ${marker ? `the mark of ${marker}` : "your mark"}, ${figure(scoreOf(question, entry))}`;
    const key = CANDIDATE_KEYS[place] ? [" ", element("kbd", {}, CANDIDATE_KEYS[place])] : [];
    return element("button", { onclick: () => onTake(place) }, words, entry.comment ? ", and its comment" : "", ...key);
  });
  $("candidates").replaceChildren(...buttons);
}

function drawRubric(question, onItem) {
  const buttons = question.rubric.map((item, place) => {
    const key = element(place < 9 ? "kbd" : "span", {}, place < 9 ? String(place + 1) : "");
    const parts = [element("span", { className: "tick" }, "✓"), element("span", {}, signed(item.points))];
    const words = element("span", { innerHTML: item.html });
    return element("button", { className: "item", onclick: () => onItem(place) }, key, ...parts, words);
  });
  $("rubric").replaceChildren(...buttons);
}

/** The buttons stay, since one that was replaced in the middle of a click would lose it. */
function drawMark(question, sheet) {
  const { entry } = sheet;
  question.rubric.forEach((item, place) => {
    $("rubric").children[place].ariaPressed = String(Boolean(entry.ticked?.includes(item.id)));
  });
  const score = scoreOf(question, entry);
  if (document.activeElement !== $("score")) $("score").value = score === null ? "" : figure(score);
  if (document.activeElement !== $("comment")) $("comment").value = entry.comment;
  $("out-of").textContent = `of ${figure(question.points)}`;
  const total = question.rubric.reduce((sum, item) => sum + Math.max(item.points, 0), 0);
  const remarks = [
    score === null && (sheet.score === null ? "Not marked." : `Automatic score: ${figure(sheet.automatic)}.`),
    entry.adjustment && `With an adjustment of ${signed(entry.adjustment)}.`,
    sheet.extraCredit && `Plus ${figure(sheet.extraCredit)} of extra credit, from Formgrader.`,
    question.fromFull && "It starts from full marks.",
    !question.fromFull && total && figure(total) !== figure(question.points) && `The items add up to ${figure(total)}.`,
  ];
  $("basis").textContent = remarks.filter(Boolean).join(" ");
  const kept = keptEntry(sheet);
  $("keep").hidden = !kept;
  if (kept) {
    const words = `Keep the ${sheet.earlier ? "earlier mark" : "automatic score"}, ${figure(scoreOf(question, kept))} `;
    $("keep").firstElementChild.textContent = words;
  }
}

/** What a doubt can be settled at without marking it afresh. */
function keptEntry(sheet) {
  if (sheet.earlier && (sheet.earlier.ticked || sheet.earlier.score !== null)) {
    return { ...sheet.earlier, comment: sheet.entry.comment || sheet.earlier.comment };
  }
  if (!sheet.isDoubt || sheet.automatic === null) return null;
  return { ticked: null, adjustment: 0, score: sheet.automatic, comment: sheet.entry.comment };
}

function drawComments(texts, chosen, onPick) {
  const option = (text, place) => {
    const onmousedown = (event) => (event.preventDefault(), onPick(text));
    return element("div", { role: "option", ariaSelected: String(place === chosen), onmousedown }, text);
  };
  $("reused").replaceChildren(...texts.map(option));
}

/** Resolves, when the dialog closes, to the value of the button that closed it. */
async function ask(id) {
  $(id).returnValue = "";
  $(id).showModal();
  heldKeys.length = 0; // they were typed before the marker had read this
  await new Promise((resolve) => $(id).addEventListener("close", resolve, { once: true }));
  $("work").focus();
  return $(id).returnValue;
}

function tell(text) {
  $("message").firstElementChild.textContent = text;
  return ask("message");
}

/** The edited items, or null if the marker cancelled. `problem` says why these items were refused. */
async function askRubric(items, problem = "") {
  const blank = { id: 0, points: 1, text: "" };
  const rows = [...items, blank, blank, blank].map(({ id, points, text }) => ({
    id,
    points: element("input", { type: "number", step: "any", required: true, value: points, ariaLabel: "Points" }),
    text: element("input", { value: text, maxLength: 1000, placeholder: "A new item", ariaLabel: "Item" }),
  }));
  $("rows").replaceChildren(...rows.map((row) => element("div", {}, row.points, row.text)));
  $("refusal").textContent = problem;
  if ((await ask("editor")) !== "save") return null;
  const edited = rows.map((row) => ({ id: row.id, points: row.points.valueAsNumber, text: row.text.value.trim() }));
  return edited.filter((item) => item.text);
}

/** The id or name that was typed, or null if the marker cancelled. */
async function askStudent(text, problem) {
  $("wanted").value = text;
  $("not-found").textContent = problem;
  return (await ask("finder")) === "find" ? $("wanted").value.trim() : null;
}
