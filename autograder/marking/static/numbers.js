// Scores as text.

/** With up to four decimal places. A score of null gives an empty text. */
export function formatScore(score) {
  return score === null ? "" : String(Math.round(score * 1e4) / 1e4);
}

export function formatWithSign(points) {
  const sign = points < 0 ? "−" : "+";
  return sign + formatScore(Math.abs(points));
}
