"""The late penalty for one time of handing in, and how times are read."""

from zoneinfo import ZoneInfo

import pytest

from autograder.common.errors import CourseError
from autograder.records.deadlines import deadline
from autograder.records.facts import DueDate, Extended, LatePolicy
from autograder.records.lateness import lateness
from autograder.records.times import read_time, read_timestamp
from autograder.records.values import Origin

POLICY = [DueDate("2027-03-13 23:59 America/New_York"), LatePolicy(per_day=10, at_most=25)]
UNTIL = Extended("2027-03-15 12:00+00:00")


@pytest.mark.parametrize(
    ("settings", "time", "is_marked", "share"),
    [
        ([], "2027-03-13T23:59:59", False, 0),
        ([], "2027-03-14T00:00:00", False, 0.1),
        ([], "2027-03-14T04:59:00+00:00", False, 0),
        ([], "2027-03-15T00:00:00", False, 0.2),  # the clocks went forward in between
        ([], "2027-04-01T00:00:00", False, 0.25),
        ([LatePolicy(per_day=10, at_most=25, grace_minutes=15)], "2027-03-14T00:14:00", False, 0),
        ([], "", False, 0),
        ([], "", True, 0.1),
        ([LatePolicy()], "2027-04-01T00:00:00", False, 0),
        ([UNTIL], "2027-03-15T08:00:00", False, 0),
        ([UNTIL], "2027-03-15T08:01:00", False, 0.1),
        ([Extended(is_waiver=True)], "", True, 0),
        ([Extended(is_waiver=True)], "2028-01-01T00:00:00", False, 0),
        ([UNTIL, Extended()], "", True, 0.1),
        ([UNTIL, DueDate("2027-03-20 23:59 America/New_York")], "2027-03-20T12:00:00", False, 0),
        ([UNTIL, DueDate("2027-03-01 23:59 America/New_York")], "2027-03-15T08:00:00", False, 0),
    ],
)
def test_penalty(settings, time, is_marked, share):
    late = lateness(Origin(time=time, is_marked_late=is_marked), deadline(POLICY + settings, [settings]))
    assert (late.share, late.doubt) == (share, None)


@pytest.mark.parametrize("text", ["2027-02-01 America/New_York", "2027-02-01T23:59-05:00", "2027-02-02 4:59 UTC"])
def test_ways_to_write_a_time(text):
    assert read_time(text) == read_time("2027-02-02T04:59:00Z")


@pytest.mark.parametrize(
    ("text", "message"),
    [("2027-02-01 23:59", "needs a time zone"), ("01/02/2027 UTC", "Cannot read"), ("2027-02-01 Mars", "not a real")],
)
def test_a_time_is_never_guessed(text, message):
    with pytest.raises(CourseError, match=message):
        read_time(text)


@pytest.mark.parametrize(
    ("text", "zone", "expected"),
    [
        ("2027-04-01 12:00:00.250000 EDT", None, "2027-04-01 16:00:00.25Z"),
        ("2027-02-01 12:00:00.000000 CET", "America/New_York", "2027-02-01 11:00Z"),
        ("2027-07-01 12:00:00.000000 CEST", None, "2027-07-01 10:00Z"),
        ("2027-07-01 12:00:00 AEST", None, "2027-07-01 02:00Z"),
        ("2027-02-01 12:00:00 UTC", "Asia/Tokyo", "2027-02-01 12:00Z"),
        ("2027-02-01 12:00:00", "Asia/Tokyo", "2027-02-01 12:00Z"),
        ("2027-02-01 12:00:00 -03", None, "2027-02-01 15:00Z"),
        ("2027-02-01 12:00:00 CST", "America/Chicago", "2027-02-01 18:00Z"),
        ("2027-02-01 12:00:00 CST", "Asia/Shanghai", "2027-02-01 04:00Z"),
        ("2027-02-01 12:00:00 CST", "Europe/Paris", None),
        ("2027-02-30 12:00:00 UTC", None, None),
        ("last Tuesday", None, None),
    ],
)
def test_nbgraders_timestamps(text, zone, expected):
    assert read_timestamp(text, zone and ZoneInfo(zone)) == (expected and read_time(expected))
