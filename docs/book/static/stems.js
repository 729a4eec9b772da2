// Reduce a word to a stem that its other forms share, so that "standardised residuals" finds "Standardized residual".

const GREEK = { α: "alpha", β: "beta", ε: "epsilon", λ: "lambda", σ: "sigma", χ: "chi" };
const STEM_RULES = [
  // Symbols, as they are spoken.
  [/[αβελσχ]/g, (letter) => GREEK[letter]],
  [/\u0302/g, "hat"],
  [/[\p{M}'’^]/gu, ""],
  [/^(r|s|sigma|chi)2$/, "$1squared"],
  // British and American spellings.
  [/([iy])z/g, "$1s"],
  [/(?<=..)our/, "or"],
  [/(cent|met)er/, "$1re"],
  [/ll/g, "l"],
  [/skedas/, "scedas"],
  // Plurals and other endings.
  [/matrices$/, "matrix"],
  [/indices$/, "index"],
  [/criteria$/, "criterion"],
  [/sis$/, "ses"],
  [/(?<=..)ie[sd]$/, "y"],
  [/(?<=...)(ation|at|ity|ness|ing|ed|e|(?<!s)s)+$/, ""],
  [/([gnprt])\1$/, "$1"],
];
const knownStems = new Map();

window.stemOf = (word) => {
  if (!knownStems.has(word)) {
    const plain = word.normalize("NFKD").toLowerCase();
    const stem = STEM_RULES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), plain);
    knownStems.set(word, stem);
  }
  return knownStems.get(word);
};
