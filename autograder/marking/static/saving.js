// Send marks to a store one at a time and in order, while the marker goes on.

const RETRY_MS = 1000;

/** The store did not accept the change, and trying again will not help. */
export class Refusal extends Error {}

export class SaveQueue {
  /** Why the last try failed, while it is being repeated. Otherwise it is empty. */
  failure = "";
  /** The page sets these: { onSaved(sheet, stored), onRefused(sheet, entry, reason), onProgress() }. */
  listeners = null;
  #store;
  #waiting = [];
  #sending = Promise.resolve();

  constructor(store) {
    this.#store = store;
  }

  add(sheet, entry) {
    this.#waiting.push({ sheet, entry });
    this.#sending = this.#sending.then(() => this.#sendAll());
  }

  /** Resolves when every mark that was added has been saved or refused. */
  finished() {
    return this.#sending;
  }

  unsavedSheets() {
    return [...new Set(this.#waiting.map((change) => change.sheet))];
  }

  async #sendAll() {
    while (this.#waiting.length) {
      await this.#sendFirst();
      this.listeners.onProgress();
      if (this.failure) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }

  async #sendFirst() {
    const { sheet, entry } = this.#waiting[0];
    try {
      const stored = await this.#store.save(sheet, entry);
      this.#waiting.shift();
      this.failure = "";
      sheet.revision = stored.revision;
      if (!this.unsavedSheets().includes(sheet)) this.listeners.onSaved(sheet, stored);
    } catch (error) {
      if (error instanceof Refusal) {
        this.failure = "";
        this.#waiting = this.#waiting.filter((change) => change.sheet !== sheet);
        this.listeners.onRefused(sheet, entry, error.message);
      } else {
        this.failure = error.message;
      }
    }
  }
}
