"""Fill the page templates. Every value is escaped unless it is Markup."""

from functools import lru_cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.checking.display import prose, verdict_card
from autograder.common.markup import markdown
from autograder.storage.judgements import as_verdict


@lru_cache(maxsize=1024)  # a large class has few different scores
def number(value: float | None) -> str:
    """A score as people write it: at most four decimals, and no zeros at the end. Empty for None."""
    return "" if value is None else f"{round(value, 4):g}"


_TEMPLATES = Environment(
    loader=PackageLoader("autograder.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "markdown": markdown,
    "number": number,
    "prose": lambda text: Markup(prose(text)),
    "card": lambda answer: Markup(verdict_card("", as_verdict(answer.verdict)).html()),
}


def page(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(template).render(values)
