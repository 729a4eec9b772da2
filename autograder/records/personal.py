"""Whose personal tables a piece of work may use."""

from autograder.records.facts import TablesGiven, every
from autograder.records.reasons import Cause, Reason
from autograder.records.teams import Team
from autograder.records.values import SavedResult


def tables_of(team: Team) -> list[TablesGiven]:
    """All that any member was ever given. Those of the member who was asked about come first, newest first."""
    return [given for member in team.members for given in reversed(every(TablesGiven, team.facts_of(member)))]


def doubt_about_tables(team: Team, result: SavedResult) -> Reason | None:
    """None unless the work was done on a table that no member of the team was given."""
    if not result.tables:
        return None
    own_files = {file for given in tables_of(team) for file in given.files.values()}
    owners = dict.fromkeys(table.owner for table in result.tables if table.file not in own_files)
    return Reason(Cause.OTHERS_TABLE, (" and ".join(owners),)) if owners else None
