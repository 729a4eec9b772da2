"""A question that is being practised: checking an answer to it, and keeping the attempt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from autograder.checking.display import Card, show, show_page
from autograder.checking.verdict import Outcome, Verdict
from autograder.questions import rendering
from autograder.questions.drill import mistake_name
from autograder.questions.judging import Reply, Result, judge
from autograder.questions.question import Question
from autograder.student.practice_record import PracticeAttempt, add_attempt, read_attempts
from autograder.student.question_html import replies_html, solution_html, whole
from autograder.student.schedule import histories

#: The first of these that any part has decides the verdict.
_OUTCOMES = {
    Result.UNREADABLE: Outcome.MISSHAPEN,
    Result.MISTAKE: Outcome.MISTAKE,
    Result.WRONG: Outcome.WRONG,
    Result.BLANK: Outcome.NOT_ATTEMPTED,
    Result.RIGHT: Outcome.RIGHT,
}


@dataclass(frozen=True, kw_only=True, repr=False)
class PracticeQuestion(Question):
    seed: int
    #: Where the learner's attempts are kept.
    folder: Path = field(compare=False)

    def check(self, *answers: object) -> Verdict:
        """Give one answer for each part: a number, arithmetic in quotes, or a letter. None leaves a part for later."""
        if len(answers) != len(self.parts):
            wanted = "one answer" if len(self.parts) == 1 else f"{len(self.parts)} answers, one for each part"
            message = f"This question needs {wanted}, and you gave {len(answers)}. Give None to leave a part for later."
            show(Card("○ Not checked", self.name, message))
            return Verdict(Outcome.MISSHAPEN, message)
        replies, note = self.submit(answers)
        lines = [f"{position}. {rendering.reply_text(reply)}" for position, reply in enumerate(replies, 1)]
        results = {reply.result for reply in replies}
        outcome = next(outcome for result, outcome in _OUTCOMES.items() if result in results)
        see = self.see if outcome in (Outcome.MISTAKE, Outcome.WRONG) else ""
        plain = "\n".join(filter(None, [*lines, see and f"Reread {see}.", note]))
        show_page(_without_emphasis(plain), whole(replies_html(replies, see, note)))
        earned = sum(part.points for part, reply in zip(self.parts, replies, strict=True) if reply.earns_points)
        return Verdict(outcome, _without_emphasis("\n".join(lines)), see, credit=earned / self.points)

    def solution(self) -> None:
        """Show the worked solution. If you have not yet answered, the question counts as missed."""
        self.give_up()
        plain = rendering.solution_text(self) + (f"\n\nReread {self.see}." if self.see else "")
        show_page(_without_emphasis(plain), whole(solution_html(self)))

    def submit(self, answers: Sequence[object]) -> tuple[list[Reply], str]:
        """Judge the answers and keep the attempt. Returns the replies, and a note on where the skill now stands."""
        replies = judge(self, answers)
        results = {reply.result for reply in replies}
        if Result.UNREADABLE in results:
            # Otherwise one unreadable answer would let the others be tried for nothing.
            unchecked = Reply(Result.BLANK, "Nothing is checked until every answer can be read.")
            return [reply if reply.result is Result.UNREADABLE else unchecked for reply in replies], ""
        if Result.BLANK in results and results <= {Result.RIGHT, Result.BLANK}:
            return replies, ""
        mistakes = [mistake_name(reply.message) for reply in replies if reply.result is Result.MISTAKE]
        return replies, self._record(results == {Result.RIGHT}, mistakes)

    def give_up(self) -> str:
        """Returns a note on where the skill now stands."""
        return self._record(False, [])

    def _record(self, is_right: bool, mistakes: Sequence[str]) -> str:
        now = datetime.now().astimezone()
        attempt = PracticeAttempt(
            drill=self.name, seed=self.seed, time=now.isoformat(), is_right=is_right, mistakes=tuple(mistakes)
        )
        is_saved = add_attempt(self.folder, attempt)
        history = histories(read_attempts(self.folder))[self.name]
        sentences = [f"This skill is {history.in_words(now)}."]
        if is_right and attempt not in history.first_attempts:
            sentences.append("Only the first try at a question counts.")
        if not is_saved:
            sentences.append(f"Your attempts cannot be saved in {self.folder}, so they last only until Python stops.")
        return " ".join(sentences)

    def __repr__(self) -> str:
        """The call that gives this question again."""
        return f'practice("{self.name}", seed={self.seed})'

    def _ipython_display_(self) -> None:
        """`practice` has shown it already, so Jupyter must not show it again as the cell's value."""


def _without_emphasis(markdown: str) -> str:
    return re.sub(r"\*\*(.+?)\*\*", r"\1", markdown)
