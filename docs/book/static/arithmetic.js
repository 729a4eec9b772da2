// Work out arithmetic that the reader has typed. It is parsed, and never run as code.
// autograder/questions/arithmetic.py does the same in a notebook. Both are tested on tests/data/typed_numbers.json.

window.readingsOf = (() => {
  const LONGEST_ANSWER = 200;
  const HOW_TO_TYPE = "Type a number such as 4.92, or arithmetic such as (55.2 - 53.6) / 2, with no units.";
  const UNREADABLE = `This cannot be read. ${HOW_TO_TYPE}`;
  const NO_SUCH_ROOT = "This takes a root or a logarithm that does not exist.";
  const SYMBOLS = { "−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "^": "**", "²": "**2", "³": "**3" };
  const logarithm = (take) => (x) => (x > 0 ? take(x) : Number.NaN);
  const FUNCTIONS = new Map([
    ["sqrt", Math.sqrt],
    ["exp", Math.exp],
    ["log", logarithm(Math.log)],
    ["ln", logarithm(Math.log)],
    ["log10", logarithm(Math.log10)],
    ["abs", Math.abs],
  ]);

  function tokensOf(formula) {
    const text = formula
      .replace(/[−–×·÷^²³]/g, (symbol) => SYMBOLS[symbol])
      .replace(/√\s*([0-9.]+)/g, "sqrt($1)")
      .replaceAll("√", "sqrt");
    return text.match(/(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|[a-z][a-z0-9]*|\*\*|\S/g) ?? [];
  }

  // Each function reads one level of precedence from the front of `tokens`.
  function evaluate(formula) {
    const tokens = tokensOf(formula);
    const takes = (token) => tokens[0] === token && tokens.shift();

    function sum() {
      let value = product();
      while (tokens[0] === "+" || tokens[0] === "-") value += (tokens.shift() === "+" ? 1 : -1) * product();
      return value;
    }
    function product() {
      let value = signed();
      while (tokens[0] === "*" || tokens[0] === "/") {
        const isDivision = tokens.shift() === "/";
        const operand = signed();
        if (isDivision && operand === 0) throw new RangeError("This divides by zero.");
        value = isDivision ? value / operand : value * operand;
      }
      return value;
    }
    function signed() {
      if (takes("-")) return -signed();
      if (takes("+")) return signed();
      const base = single();
      return takes("**") ? base ** signed() : base;
    }
    function single() {
      if (/^\.?\d/.test(tokens[0] ?? "")) return Number(tokens.shift());
      const apply = FUNCTIONS.has(tokens[0]) ? FUNCTIONS.get(tokens.shift()) : (x) => x;
      if (!takes("(")) throw new RangeError(UNREADABLE);
      const inside = sum();
      if (!takes(")")) throw new RangeError(UNREADABLE);
      return apply(inside);
    }

    const value = sum();
    if (tokens.length) throw new RangeError(UNREADABLE);
    if (Number.isNaN(value)) throw new RangeError(NO_SUCH_ROOT);
    if (!Number.isFinite(value)) throw new RangeError("This number is too large.");
    return value;
  }

  function withPoints(text, mayBeThousands) {
    return text.replace(/[0-9.,]*[0-9][0-9.,]*/g, (digits) => {
      const isGrouped = mayBeThousands && /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits);
      return digits.replaceAll(",", isGrouped ? "" : ".");
    });
  }

  // Every number that the text can mean. Throws a RangeError, with a message for the reader, if there is none.
  return (typed) => {
    if (typed.length > LONGEST_ANSWER) {
      throw new RangeError(`This is longer than ${LONGEST_ANSWER} characters. ${HOW_TO_TYPE}`);
    }
    const withoutLabel = typed.trim().replace(/^[\p{L}_][\p{L}\p{N}_]{0,11}\s*=(?!=)/u, "");
    const text = withoutLabel.trim().replace(/^=/, "").toLowerCase();
    const scales = text.endsWith("%") ? [1, 0.01] : [1];
    const values = [];
    const problems = [];
    for (const spelling of new Set([withPoints(text, true), withPoints(text, false)])) {
      try {
        const value = evaluate(spelling.replace(/%$/, ""));
        values.push(...scales.map((scale) => value * scale));
      } catch (problem) {
        problems.push(problem);
      }
    }
    if (!values.length) throw problems[0];
    return values;
  };
})();
