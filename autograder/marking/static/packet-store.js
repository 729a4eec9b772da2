// In a packet, answers come from the page itself, and marks go to the browser's storage and then to a file.
// Packets that were sent out earlier use the same storage and write the same file, so neither format may change.

import { saveFile } from "./dom.js";
import { keyOf } from "./ids.js";
import { Refusal } from "./saving.js";
import { scoreOf } from "./scoring.js";

export class PacketStore {
  #packet;
  #sheets;
  /** Starts every name in the storage, which other packets may share. */
  #prefix;
  #storage;

  constructor(packet) {
    this.#packet = packet;
    this.#sheets = new Map(packet.answers.map((sheet) => [keyOf(sheet), sheet]));
    this.#prefix = `mlr ${packet.origin} ${packet.assistant} `;
    try {
      this.#storage = localStorage;
      this.#write("probe", null);
    } catch {
      this.#storage = {}; // the browser keeps nothing for this page
    }
  }

  async overview() {
    const packet = this.#packet;
    const queues = {};
    for (const sheet of packet.answers) {
      const isWaiting = this.#stored(sheet).score === null;
      queues[sheet.question] ??= [];
      queues[sheet.question].push([sheet.handle, sheet.question, isWaiting]);
    }
    const questions = packet.questions.map((question) => ({ ...question, comments: this.#commentsOn(question) }));
    return { name: `${packet.set}, for ${packet.assistant}`, questions, queues, held: 0 };
  }

  async answer(place) {
    const sheet = this.#sheets.get(keyOf(place));
    return { ...sheet, ...this.#stored(sheet) };
  }

  async save(sheet, entry) {
    if (this.#stored(sheet).revision !== sheet.revision) throw new Refusal("It has been marked in another tab.");
    const question = this.#questionOf(sheet);
    this.#write(storageName(sheet), {
      handle: sheet.handle,
      question: sheet.question,
      seen: sheet.seen,
      outOf: question.points,
      fromFull: question.fromFull,
      madeAt: this.#nextTime(),
      entry,
    });
    return this.#stored(sheet);
  }

  /** Save the file of marks, which marking/merging.py reads. */
  download() {
    const { format, origin, set, assistant, fileName } = this.#packet;
    const text = JSON.stringify({ format, origin, set, assistant, marks: this.#marks() });
    saveFile(new Blob([text], { type: "application/json" }), fileName);
    this.#write("sent", this.#latestTime());
  }

  savedStatus() {
    const count = this.#countNotInFile();
    if (!count) return this.#marks().length ? `All in ${this.#packet.fileName}` : "";
    const where = this.#isStorageKept() ? "Saved in this browser" : "In this tab only";
    return `${where}. ${count} not yet in a file`;
  }

  wouldLoseMarksOnClosing() {
    return !this.#isStorageKept() && this.#countNotInFile() > 0;
  }

  /** The part of a sheet that marking changes. */
  #stored(sheet) {
    const mark = this.#read(storageName(sheet));
    const entry = mark?.entry ?? sheet.entry;
    const question = this.#questionOf(sheet);
    return {
      entry,
      revision: mark?.madeAt ?? "",
      score: scoreOf(question, entry),
      rubricRevision: question.rubricRevision,
    };
  }

  #questionOf(sheet) {
    return this.#packet.questions.find((question) => question.id === sheet.question);
  }

  #commentsOn(question) {
    const marks = this.#marks().filter((mark) => mark.question === question.id);
    const comments = new Set([...marks.map((mark) => mark.entry.comment), ...question.comments]);
    return [...comments].filter(Boolean);
  }

  /** All of this assistant's marks for this problem set, from any packet. */
  #marks() {
    const names = Object.keys(this.#storage).filter((name) => name.startsWith(this.#prefix));
    const values = names.map((name) => JSON.parse(this.#storage[name]));
    return values.filter((value) => value?.entry);
  }

  #countNotInFile() {
    const latestInFile = this.#read("sent") ?? "";
    return this.#marks().filter((mark) => mark.madeAt > latestInFile).length;
  }

  /** When the latest mark was made, in ISO form. It is empty if there is none. */
  #latestTime() {
    const times = this.#marks().map((mark) => mark.madeAt);
    return times.sort().at(-1) ?? "";
  }

  /** A later mark must have a later time, even within a millisecond or after the clock is put back. */
  #nextTime() {
    const latest = Date.parse(this.#latestTime() || "2000-01-01");
    return new Date(Math.max(Date.now(), latest + 1)).toISOString();
  }

  #isStorageKept() {
    return this.#storage instanceof Storage;
  }

  #read(name) {
    return JSON.parse(this.#storage[this.#prefix + name] ?? "null");
  }

  #write(name, value) {
    this.#storage[this.#prefix + name] = JSON.stringify(value);
  }
}

/** Each version of an answer has its own mark. */
function storageName(sheet) {
  const contentDigest = sheet.seen[2];
  return `${keyOf(sheet)} ${contentDigest}`;
}
