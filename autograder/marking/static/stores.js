// Where answers come from and marks go: the desk's server, or a packet and the browser's own storage.
"use strict";

/** The mark was not stored, and trying again will not help. */
class Refusal extends Error {}

function deskStore() {
  const token = new URLSearchParams(location.search).get("token");

  async function ask(action, request = {}) {
    let response, reply;
    try {
      const headers = { Authorization: `Bearer ${token}` };
      response = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(request) });
      reply = await response.json();
    } catch {
      throw new Error("The desk is not answering. If it has stopped, run mlr mark again.");
    }
    if (response.status === 409) throw new Refusal(reply.error);
    if (!response.ok) throw new Error(reply.error);
    return reply;
  }

  // The state of the record that the page shows. The page's own marks move it on, and so are not taken for news.
  let version;
  return {
    async overview() {
      const overview = await ask("overview");
      version = overview.version;
      return overview;
    },
    hasNews: async () => (await ask("version")).version > version,
    settle: ({ handle, question }, score) => ask("settle", { handle, question, score }),
    unsettle: ({ question, settled }) => ask("unsettle", { question, settled }),
    find: (text) => ask("find", { text }),
    answer: ({ handle, question }) => ask("answer", { handle, question }),
    notebook: ({ handle, question }) => ask("notebook", { handle, question }),
    async save({ handle, question, revision, rubricRevision }, entry) {
      const state = await ask("save", { handle, question, revision, rubricRevision, entry });
      if (state.versionBefore === version) version = state.version;
      return state;
    },
    editRubric: ({ id, rubricRevision }, items) => ask("rubric", { question: id, revision: rubricRevision, items }),
    savedWords: () => "Saved",
    isAtRisk: () => false,
  };
}

function packetStore(packet) {
  const prefix = `mlr ${packet.origin} ${packet.assistant} `;
  const sheets = new Map(packet.answers.map((sheet) => [keyOf(sheet), sheet]));
  const slot = (sheet) => `${prefix}${keyOf(sheet)} ${sheet.seen[2]}`;
  let storage;
  try {
    storage = localStorage;
    storage[`${prefix}probe`] = "null";
  } catch {
    storage = {}; // the browser keeps nothing for this page
  }
  const isLasting = storage instanceof Storage;
  const read = (name) => JSON.parse(storage[name] ?? "null");
  const marks = () => Object.keys(storage).filter((name) => name.startsWith(prefix)).map(read).filter((each) => each?.entry);
  const unsent = () => marks().filter((mark) => mark.madeAt > (read(`${prefix}sent`) ?? "")).length;
  const newest = () => marks().reduce((at, mark) => (mark.madeAt > at ? mark.madeAt : at), "");

  function state(sheet) {
    const kept = read(slot(sheet));
    const entry = kept?.entry ?? sheet.entry;
    const question = packet.questions.find((each) => each.id === sheet.question);
    return { entry, revision: kept?.madeAt ?? "", score: scoreOf(question, entry), rubricRevision: question.rubricRevision };
  }

  return {
    async overview() {
      const queues = {};
      for (const sheet of packet.answers) {
        (queues[sheet.question] ??= []).push([sheet.handle, sheet.question, state(sheet).score === null]);
      }
      const said = (id) => marks().filter((mark) => mark.question === id).map((mark) => mark.entry.comment);
      const withComments = (each) => ({ ...each, comments: [...new Set([...said(each.id), ...each.comments])].filter(Boolean) });
      return { name: `${packet.set}, for ${packet.assistant}`, questions: packet.questions.map(withComments), queues, held: 0 };
    },
    answer: async (place) => ({ ...sheets.get(keyOf(place)), ...state(sheets.get(keyOf(place))) }),
    async save(sheet, entry) {
      if (state(sheet).revision !== sheet.revision) throw new Refusal("It has been marked in another tab.");
      // Later marks must have later times, even within a millisecond or after the clock is put back.
      const madeAt = new Date(Math.max(Date.now(), Date.parse(newest() || "2000-01-01") + 1)).toISOString();
      const { handle, question, seen } = sheet;
      const { points: outOf, fromFull } = packet.questions.find((each) => each.id === question);
      storage[slot(sheet)] = JSON.stringify({ handle, question, seen, outOf, fromFull, madeAt, entry });
      return state(sheet);
    },
    download() {
      const { format, origin, set, assistant } = packet;
      const file = new Blob([JSON.stringify({ format, origin, set, assistant, marks: marks() })], { type: "application/json" });
      saveFile(file, packet.fileName);
      storage[`${prefix}sent`] = JSON.stringify(newest());
    },
    savedWords() {
      if (!unsent()) return marks().length ? `All in ${packet.fileName}` : "";
      return `${isLasting ? "Saved in this browser" : "In this tab only"}. ${unsent()} not yet in a file`;
    },
    isAtRisk: () => !isLasting && unsent() > 0,
  };
}

function saveFile(blob, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name }).click();
}

function keyOf({ handle, question }) {
  return `${handle} ${question}`;
}

/** As the record works it out. Null if the entry has no mark. */
function scoreOf(question, entry) {
  if (entry.ticked === null) return entry.score;
  const within = (points) => Math.min(Math.max(points, 0), question.points);
  const start = question.fromFull ? question.points : 0;
  const items = question.rubric.filter((item) => entry.ticked.includes(item.id));
  return within(within(items.reduce((total, item) => total + item.points, start)) + entry.adjustment);
}
