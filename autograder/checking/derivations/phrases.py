"""Replace a phrase that has many forms by the one form that the other modules read."""

import re

_RIGHT_SIDE = r"(?:the )?(?:right[- ]hand side|r\.h\.s\.?|rhs)"
#: Shows that a formula follows, and not more words.
_BEFORE_A_FORMULA = r"\s+(?![a-z]+\s+[a-z]{2}|the\b)"
_THINGS = r"(?:random )?(?:variables|vectors|quantities|pieces|parts|terms|sums of squares|chi-?squared?s)"
_THE_PAIR = (
    rf"(?:these|those|the) (?:two(?: {_THINGS})?|{_THINGS})|those|both|(?:the )?numerator and (?:the )?denominator"
)
_ADVERB = r"exactly|just|precisely|therefore|thus|then|hence|clearly|indeed|still|by definition|the definition of"
_CLAIMED = (
    r"(?:an? |the )?(?:[NtF]\b|chi|χ|normal|standard|distributed|jointly|multivariate|indep|symmetric|idempotent)"
)
_CLAUSE = r"[^.;#]{1,200}?"

#: Each pattern is replaced by the text beside it, in this order.
_PHRASES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # The two sides of the goal.
        (r"(?i)\b(?:the )?(?:left[- ]hand side|l\.h\.s\.?|lhs)\s*(?=[=:])", "LHS "),
        (rf"(?i)(?<==)\s*{_RIGHT_SIDE}|\b{_RIGHT_SIDE}\s*(?=[=:])", " RHS "),
        (r"\b([LR]HS) :(?!=)", r"\1,"),
        # New names. The first is R's assignment.
        (r"^\s*([A-Za-z]\w*)\s*<-(?!-)", r"\1 :="),
        (rf"(?i)\b(let\s+\S+)\s+(?:be|denote|stand for|equal){_BEFORE_A_FORMULA}", r"\1 = "),
        (rf"(?i)\b(write\s+\w{{1,6}})\s+for{_BEFORE_A_FORMULA}", r"\1 = "),
        (r"(?i)\b(denote)\s+([^=,.]+?)\s+by\s+([A-Z])\b", r"\1 \3 = \2"),
        # The verb of a claim.
        (r"(?i)\b(they)['’]re\b", r"\1 are"),
        (r"(?i)\b(it|that)['’]s\b", r"\1 is"),
        (rf"(?i)\b(is|are|has|follows) (?:(?:{_ADVERB}),? )+(?={_CLAIMED})", r"\1 "),
        (r"\bwhich,? (by [\w ]{1,40}?),? (is|has|follows)\b", r"\1, this \2"),
        (r"\bis (?:multivariate )?normally distributed(?= with)|\bis multivariate normal(?= with)", "is normal"),
        (r"\bhave a (?:joint|multivariate)(?: multivariate)? normal distribution", "are jointly normal"),
        (r",? and (?:its|their) (trace|rank) (?:is|equals)\b", r" with \1"),
        # Independence.
        (r"\bmust (?:also )?be(?= independent)", "are"),
        (r"\bwhich makes them(?= independent)", "so they are"),
        (rf"(?i)\b(?:{_THE_PAIR})(?= are (?:indep|uncorr|jointly))", "they"),
        (r"(?i)\b(?:the )?independence of (\S+ and \S+) (?=follows|comes|holds)", r"\1 are independent, which "),
        (rf"\band,? independently,? ({_CLAUSE})(?=[.;#]|$)", r"and \1, and they are independent "),
        (r"\b(independent of) both\b", r"\1"),
        (
            rf"(independent of {_CLAUSE}),? (?:and )?(?:hence|thus|so|therefore)(?: also)? of\b",
            r"\1, and independent of",
        ),
        (rf"(independent of {_CLAUSE} and)(?: also)? of\b", r"\1"),
        # Signs that stand for words, as in "SSE = g(e)", "Cov(U, V) = 0 + normality" and "we have (i) U = V".
        (r"=\s*[fg](?:_?\d)?\((e|beta_hat|β̂|D ?Y|SSE)\)(?!\s*[\w(])", r", a function of \1"),
        (r"(?i)\s\+\s(?=(?:joint(?:ly)? )?normal|A[1-5]\b)", ", with "),
        (r"(?<=\s)(\((?:i{1,3}|iv)\))(?= [^\s,.])", r"\1,"),
    )
]


def in_usual_words(line: str) -> str:
    for pattern, replacement in _PHRASES:
        line = pattern.sub(replacement, line)
    return line
