"""Lists of the words that are found round formulas. A proof may use any other word too."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: The formula after one of these is a reason for a step.
REASON_WORDS = _words(
    """
    as because bc by cf coz cuz from given per recall recalling remember since through under use used uses using via
    where with for if when whenever due thanks
    car comme par parce puisque selon avec où pour   da denn mit nach wegen weil wobei für
    como con donde por porque pues puesto según ya para usando   perché poiché dato siccome   pois pela pelo já
    omdat want   çünkü   так поскольку потому по где   因为 由 由于 根据 其中
    """
)
#: The formula after one of these is a result.
RESULT_WORDS = _words(
    """
    consequently finally get gets give gives giving have hence implies leaves leaving means obtain so then therefore
    thus whence yield yielding yields
    ainsi alors donc   also daher damit dann folglich folgt somit   así entonces luego tanto   allora dunque quindi
    então logo portanto   dus   yani   значит поэтому следовательно тогда   所以 因此 故
    """
)
#: These only join one formula to the next.
LINKING_WORDS = RESULT_WORDS | _words(
    """
    again and but first further furthermore here however indeed it last lastly likewise moreover next now second
    similarly that third this we which
    et mais   aber und   pero   ma   mas
    """
)
#: These give something a new name, as in "Let A = X'X".
DEFINING_WORDS = _words(
    "abbreviate call define defining denote let letting put set setting write writing sea sei seja sia soit пусть 设 令"
)
#: These show that a formula may be a general rule, whose letters are not those of the exercise.
RULE_WORDS = REASON_WORDS | _words(
    """
    always any apply applying constant definition fact facts fixed formula general identity know known lecture lemma
    note property properties result rule rules theorem
    """
)
#: A formula that is followed by one of these is the subject of a sentence, as in "H is symmetric".
VERBS = _words("are being can cancel cancels comes does drops exists has is isn't vanishes")
#: Straight after a formula, these would change its value. So they are never taken for a comment.
ARITHMETIC_WORDS = _words(
    "cubed divided dot inverse inverted minus multiplied over plus prime squared times transpose transposed"
)
#: These are read as mathematics too, as in trace(H).
OPERATOR_WORDS = _words("eye gradient identity inverse norm one ones rank solve sum trace transpose")
#: Short words that may stand next to a formula. Any other short word there is taken for a mistyped name.
COMMON_WORDS = (
    REASON_WORDS
    | LINKING_WORDS
    | DEFINING_WORDS
    | VERBS
    | _words(
        """
        above acc add after all an any at be been before below both check collect cycle cyclic def defn do done each
        easy end equals expand fact factor fixed group holds in into its just line model move must need no not note of
        ok on once only or our out plug proof proved pull qed rule same scalar see shown simply split start step steps
        still sub swap take than the their there these they to too true was were what while will without yes yet
        cool etc even ever few hint how idea like nice okay well who why wait way wow yay law lemma
        idempotent indep independent symmetric uncorrelated
        au ce de des du en est il la le les on que un une   das der die ein es gilt ist wir zu   el se una   di che
        """
    )
)


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def first_word(text: str) -> str:
    """The word that the text begins with, in lower case, or "" if it begins with something else."""
    match = re.match(r"\s*([^\W\d_]+)", text)
    return match[1].lower() if match else ""
