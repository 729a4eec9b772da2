// Search the book's sections. First comes the one that the glossary names for the words, then a heading that has them,
// and then the text that uses them most.
"use strict";

const WORD = /[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|['’]s\b|\^2)*/gu;
const OPENING_WORDS = /^((what|why|how|when|is|are|do|does|to|i|an?|the) +)+(?=\S)/i;

// A text's stems are run together, so that spaces and hyphens make no difference: "QQ plot" finds "Q–Q plot".
// `starts` and `ends` lead from a word's place in `letters` to its place in the text.
function stemmed(text) {
  const [starts, ends] = [new Map(), new Map()];
  let letters = "";
  for (const { 0: word, index } of text.matchAll(WORD)) {
    starts.set(letters.length, index);
    letters += stemOf(word);
    ends.set(letters.length, index + word.length);
  }
  return { letters, starts, ends };
}

// Each [start, end] in the text. A short stem must be a whole word, or "F" would find every word that starts with it.
function places(stem, { letters, starts, ends }) {
  const found = [];
  for (let at = letters.indexOf(stem); at >= 0; at = letters.indexOf(stem, at + 1)) {
    let end = at + stem.length;
    if (!starts.has(at) || (stem.length < 5 && !ends.has(end))) continue;
    while (!ends.has(end)) end += 1;
    found.push([starts.get(at), ends.get(end)]);
  }
  return found;
}

const query = (new URLSearchParams(location.search).get("q") ?? "").trim().slice(0, 200);
const stemsIn = (text) => (text.replace(OPENING_WORDS, "").match(WORD) ?? []).map(stemOf);
// A hyphen may part two words, as in "F-test", or split one, as in "step-wise".
const readings = [...new Set([query, query.replaceAll("-", "")])].map(stemsIn).filter((words) => words.length);
const has = (stem, text) => places(stem, text).length > 0;

function score({ title, text, address, terms }, words) {
  const phrase = words.join("");
  const [heading, body, names] = [stemmed(title), stemmed(text), terms.map(stemmed)];
  const isTerm = names.some((name) => name.letters === phrase);
  const inGlossary = isTerm ? 30 : 4 * names.some((name) => has(phrase, name));
  const inSection = (stem) => has(stem, heading) || has(stem, body);
  if (!inGlossary && !inSection(phrase) && !words.every(inSection)) return 0;
  const isAside = /^(Your turn|Recap|Before you start|In R and)/.test(title) || !address.startsWith("lectures/");
  const inHeading = has(phrase, heading) ? 8 + (8 * phrase.length) / heading.letters.length : 0;
  const wordsInHeading = inHeading ? 1 : words.filter((word) => has(word, heading)).length / words.length;
  const inBody = Math.log2(1 + places(phrase, body).length);
  return (0.1 + inGlossary + inHeading + 3 * wordsInHeading + inBody) * (isAside ? 0.25 : 1);
}

function excerpt(text, words) {
  const [body, phrase] = [stemmed(text), words.join("")];
  const marks = (has(phrase, body) ? [phrase] : words).flatMap((stem) => places(stem, body)).sort((a, b) => a[0] - b[0]);
  const first = marks[0]?.[0] ?? 0;
  const from = first < 90 ? 0 : text.lastIndexOf(" ", first - 80) + 1;
  const to = from + 260;
  const paragraph = document.createElement("p");
  let done = from;
  for (const [start, end] of marks) {
    if (start < done || end > to) continue;
    const mark = Object.assign(document.createElement("mark"), { textContent: text.slice(start, end) });
    paragraph.append(text.slice(done, start), mark);
    done = end;
  }
  paragraph.append(text.slice(done, to), to < text.length ? "…" : "");
  paragraph.prepend(from ? "…" : "");
  return paragraph;
}

const byPoints = (a, b) => b.points - a.points;
const bestReading = (section) => readings.map((words) => ({ ...section, words, points: score(section, words) })).sort(byPoints)[0];
const found = SECTIONS.map(bestReading).filter((result) => result?.points).sort(byPoints);
for (const { page, title, address, text, words } of found.slice(0, 50)) {
  const item = document.createElement("li");
  const link = Object.assign(document.createElement("a"), { href: address, textContent: title });
  item.append(link, Object.assign(document.createElement("small"), { textContent: page === title ? "" : page }), excerpt(text, words));
  document.querySelector("ul.search").append(item);
}
document.querySelector(".bd-search-container input").value = query;
if (readings.length) {
  const summary = `${found.length} section${found.length === 1 ? " has" : "s have"} these words.`;
  document.getElementById("search-summary").textContent = found.length ? summary : "No section has all of these words.";
}
