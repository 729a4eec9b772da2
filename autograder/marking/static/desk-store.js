// At the desk, answers come from the server that `mlr mark` starts, and marks go to it. See tasks/desk.py.

import { Refusal } from "./saving.js";

const CONFLICT = 409;

export class DeskStore {
  #token = new URLSearchParams(location.search).get("token");
  /** The version of the record that the page shows. */
  #version;

  async overview() {
    const overview = await this.#post("overview");
    this.#version = overview.version;
    return overview;
  }

  async hasChangedElsewhere() {
    const { version } = await this.#post("version");
    return version > this.#version;
  }

  answer({ handle, question }) {
    return this.#post("answer", { handle, question });
  }

  notebook({ handle, question }) {
    return this.#post("notebook", { handle, question });
  }

  findStudent(text) {
    return this.#post("find", { text });
  }

  async save({ handle, question, revision, rubricRevision }, entry) {
    const stored = await this.#post("save", { handle, question, revision, rubricRevision, entry });
    // The page's own mark is not a change from elsewhere.
    if (stored.versionBefore === this.#version) this.#version = stored.version;
    return stored;
  }

  settle({ handle, question }, score) {
    return this.#post("settle", { handle, question, score });
  }

  unsettle({ question, settled }) {
    return this.#post("unsettle", { question, settled });
  }

  editRubric({ id, rubricRevision }, items) {
    return this.#post("rubric", { question: id, revision: rubricRevision, items });
  }

  savedStatus() {
    return "Saved";
  }

  wouldLoseMarksOnClosing() {
    return false;
  }

  async #post(action, request = {}) {
    let response;
    let reply;
    try {
      const headers = { Authorization: `Bearer ${this.#token}` };
      response = await fetch(`api/${action}`, { method: "POST", headers, body: JSON.stringify(request) });
      reply = await response.json();
    } catch {
      throw new Error("The desk is not answering. If it has stopped, run mlr mark again.");
    }
    if (response.status === CONFLICT) throw new Refusal(reply.error);
    if (!response.ok) throw new Error(reply.error);
    return reply;
  }
}
