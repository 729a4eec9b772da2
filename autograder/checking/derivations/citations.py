"""Find the assumptions that a comment names, by label or in words. One that is denied does not count."""

import re
from functools import lru_cache

_LABEL = r"(?<![A-Za-z])[Aa]\s?([1-5])(?!\d)"
_NULL_HYPOTHESIS = r"(?<![A-Za-z])(?:H[ _]?\{?[0₀]|h0|Ho\b)|(?i:null hypothesis|(?:under|by) (?:the )?null)"
_EPS = r"\s?(?:\\?(?:var)?eps(?:ilon)?|ε)(?:_i|ᵢ)?\s*"
#: For each pattern, the assumptions that it names.
_NAMES = {
    r"linearity(?! of)|linear model|\b(?:the|true) model|model (?:equation|assumption)|mean[- ](?:of |is )?(?:zero|0)"
    rf"|zero[- ](?:mean|expectation)|expectation (?:zero|0)|exogen"
    rf"|E\s*[(\[]{_EPS}[)\]]\s*=\s*0|Y\s*=\s*X\W*(?:beta|β)\s*\+{_EPS}": "A1",
    r"full (?:column )?rank": "A2",
    r"(?:constant|equal|same|common) (?:error )?(?:variance|spread)|variances? (?:is|are) (?:constant|equal|the same)"
    r"|homos[ck][eé]dast|omoschedast|varian[zc]a constante|variance constante|konstante\w* Varianz": "A3",
    r"uncorrelated|(?:not|non)[- ]?(?:correlated|corrél)|(?:no|zero) (?:auto|serial )?correlation|unkorreliert"
    r"|incorrela|no (?:están )?correlacionad|independent (?:\w+ ){0,4}errors|errors? (?:\w+ ){0,4}independent"
    r"|independence of (?:the )?errors": "A4",
    r"\bi\.?i\.?d\b|spherical|white noise"
    rf"|(?:Var|Cov)\s*[(\[]{_EPS}[)\]]\s*=\s*\\?(?:sigma|σ)\W*[2²]\W*I": "A3 A4",
    rf"{_EPS}(?:~|∼|\\sim)\s*(?:\\mathcal)?\W*N": "A3 A4 A5",
    r"Gauss.{1,3}Markov (?:assumptions|conditions)": "A1 A2 A3 A4",
    # That two vectors are each normal is less than A5 says.
    r"(?<!both are )(?<!are both )(?<!each is )(?<!are each )\bnormal(?:ity|ly|ité|idad)?\b(?!\s+eq)"
    r"|gaussian|normalverteil": "A5",
}
_NAME = "|".join([_LABEL, _NULL_HYPOTHESIS, r"assumptions? [1-5]", *_NAMES])
_NEGATION = r"(?:\bno|\bnot|n['’]t|\bnever|\bcannot|\bneither|\bnor|\bnowhere)"
_NEEDING = r"(?:need|us(?:e|ing)|requir|assum|necessary|rel(?:y|ied)|depend|matter|role|part|hold|invok|appl)"
#: Denies the rest of its clause, as in "we do not need A3" and "instead of A3".
_DENIES_WHAT_FOLLOWS = re.compile(
    rf"(?:{_NEGATION}\s+(?:\w+\s+){{0,2}}{_NEEDING}|{_NEGATION}\s+(?:have\s+|even\s+)?(?=(?:{_NAME}))|\bnon-?(?=normal|constant)"
    r"|\b(?:without|place of|instead of|rather than|replac(?:es|ing)|stands in for|regardless of|g[ia]v(?:e|en|ing) up"
    r"|whether|even if|sans|sin|ohne|kein\w*)\b).*",
    re.IGNORECASE,
)
#: Denies the start of its clause, as in "A3 is not needed".
_DENIES_WHAT_PRECEDES = re.compile(
    rf".*(?:{_NEGATION}\s+(?:\w+\s+){{0,2}}(?:needed|used|required|assumed|necessary|matter|role|part|hold|apply)"
    r"|\b(?:unnecessary|irrelevant|unused|fails?|violated|given up|dropped)\b)",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[;\n]|(?<=\s)\(|\)(?=\s*$|\s+[a-z])|[,.] (?!A[1-5],? (?:or|nor))|\b(?:but|so|only|although|though|and we)\b"
)


@lru_cache(maxsize=1024)
def citations(comment: str) -> frozenset[str]:
    """The assumptions that a comment cites by label, singly or as a range such as "A1 to A4"."""
    comment = re.sub(
        r"(?i)assumptions? ([1-5](?:(?:,| and| &|-|–| to) ?[1-5])*)",
        lambda match: re.sub(r"(\d)", r"A\1", match[1]),
        _without_denials(comment),
    )
    numbers = {int(number) for number in re.findall(_LABEL, comment)}
    for first, last in re.findall(rf"{_LABEL}\)?\s*(?:--?|–|to|through|\.\.+)\s*\(?[Aa]?([1-5])\b", comment):
        numbers |= set(range(int(first), int(last) + 1))
    for run in re.findall(r"(?<![A-Za-z])[Aa][1-5]((?:[Aa]|[,/&+])[1-5](?:(?:[Aa]|[,/&+])[1-5])*)", comment):
        numbers |= set(map(int, re.findall(r"\d", run)))  # as in A3A4 or A3/4
    null_hypothesis = ["H0"] if re.search(_NULL_HYPOTHESIS, comment) else []
    return frozenset([*(f"A{number}" for number in numbers), *null_hypothesis])


@lru_cache(maxsize=1024)  # most comments are empty, or are a label
def assumptions_named(comment: str) -> frozenset[str]:
    """The assumptions that a comment cites by label, and those that it names in words such as "constant variance"."""
    affirmed = _without_denials(comment)
    named = [labels for words, labels in _NAMES.items() if re.search(words, affirmed, re.IGNORECASE)]
    return citations(comment).union(*map(str.split, named))


def _without_denials(comment: str) -> str:
    # "A5 (normality) is not needed" and "(A1)-(A4)" are each one clause.
    comment = re.sub(r"\((A[1-5]|[a-z]+(?: [a-z]+)?)\)", r"\1", comment)
    clauses = _CLAUSE_END.split(comment)
    return "; ".join(
        _DENIES_WHAT_FOLLOWS.sub("", clause) for clause in clauses if not _DENIES_WHAT_PRECEDES.match(clause)
    )
