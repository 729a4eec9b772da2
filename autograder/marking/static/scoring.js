// The score of an entry. A packet has no server to ask, so this repeats `points_for` in records/marks.py.
// tests/browser/test_desk_scoring.py runs one table of cases through both.

/** Null if the entry has no mark. */
export function scoreOf(question, entry) {
  if (entry.ticked === null) return entry.score;
  let total = question.fromFull ? question.points : 0;
  for (const item of question.rubric) {
    if (entry.ticked.includes(item.id)) total += item.points;
  }
  const rubricScore = withinRange(total, question);
  return withinRange(rubricScore + entry.adjustment, question);
}

function withinRange(score, question) {
  return Math.min(Math.max(score, 0), question.points);
}
