// Make and compare entries. Nothing here touches the page.
//
// An entry is what a marker enters for one answer: { ticked, adjustment, score, comment }. Either `ticked` lists the
// ids of rubric items and `adjustment` is added to their total, or `score` is a free score, or both are null.

import { formatScore } from "./numbers.js";
import { scoreOf } from "./scoring.js";

export function isSameEntry(one, other) {
  return (
    JSON.stringify(one.ticked) === JSON.stringify(other.ticked) &&
    formatScore(one.adjustment) === formatScore(other.adjustment) &&
    one.score === other.score &&
    one.comment === other.comment
  );
}

/** A score of null leaves the answer unmarked. */
export function withFreeScore(entry, score) {
  return { ...entry, ticked: null, adjustment: 0, score };
}

export function withItems(entry, itemIds) {
  const ticked = [...itemIds].sort((one, other) => one - other);
  return { ...entry, ticked, adjustment: 0, score: null };
}

/** Taking off the last item leaves the answer unmarked. A score of 0 has a key of its own. */
export function withItemToggled(entry, itemId) {
  const ticked = new Set(entry.ticked);
  if (ticked.has(itemId)) ticked.delete(itemId);
  else ticked.add(itemId);
  if (!ticked.size) return withFreeScore(entry, null);
  return { ...withItems(entry, ticked), adjustment: entry.adjustment };
}

export function withFullMarks(entry, question) {
  if (!question.rubric.length) return withFreeScore(entry, question.points);
  const earned = question.fromFull ? [] : question.rubric.filter((item) => item.points > 0);
  const earnedIds = earned.map((item) => item.id);
  return adjustedTo(withItems(entry, earnedIds), question, question.points);
}

/** If the entry has items, they stay, so that later changes to the rubric still apply. */
export function withScore(entry, question, score) {
  return entry.ticked?.length ? adjustedTo(entry, question, score) : withFreeScore(entry, score);
}

function adjustedTo(entry, question, score) {
  const rubricScore = scoreOf(question, { ...entry, adjustment: 0 });
  return { ...entry, adjustment: score - rubricScore };
}

/** The earlier mark or the automatic score, at which a doubt can be settled. Null if there is neither. */
export function entryToKeep(sheet) {
  const { earlier, entry } = sheet;
  const hasEarlierMark = earlier && (earlier.ticked || earlier.score !== null);
  if (hasEarlierMark) return { ...earlier, comment: entry.comment || earlier.comment };
  if (sheet.isDoubt && sheet.automatic !== null) return withFreeScore(entry, sheet.automatic);
  return null;
}
