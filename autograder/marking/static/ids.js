// Ids that are not a question's own. Each starts with a space, which no grade id has.

/** The queue of doubts. The server uses the same id. */
export const DOUBTS = " doubts";
/** The queue of all the answers of one student, whom the marker has searched for. */
export const STUDENT = " student";
/** The question that stands for a whole file that cannot be read. The server uses the same id. */
export const WHOLE_FILE = " whole file";

/** Identifies an answer. A handle stands for a student, without saying who they are. */
export function keyOf({ handle, question }) {
  return `${handle} ${question}`;
}
