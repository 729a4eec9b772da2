import pytest

from autograder.errors import CourseError
from autograder.records.deadlines import WAIVED, Deadline, read_time

POLICY = {"due": "2027-03-13 23:59 America/New_York", "per_day": 10, "at_most": 25}


@pytest.mark.parametrize(
    ("settings", "time", "is_marked", "share"),
    [
        ({}, "2027-03-13T23:59:59", False, 0),
        ({}, "2027-03-14T00:00:00", False, 0.1),
        ({}, "2027-03-14T04:59:00+00:00", False, 0),
        ({}, "2027-03-15T00:00:00", False, 0.2),  # the clocks went forward in between
        ({}, "2027-04-01T00:00:00", False, 0.25),
        ({"grace_minutes": 15}, "2027-03-14T00:14:00", False, 0),
        ({}, "", False, 0),
        ({}, "", True, 0.1),
        ({"per_day": 0}, "2027-04-01T00:00:00", False, 0),
        ({"extensions": {"s": "2027-03-15 12:00+00:00"}}, "2027-03-15T08:00:00", False, 0),
        ({"extensions": {"s": "2027-03-15 12:00+00:00"}}, "2027-03-15T08:01:00", False, 0.1),
        ({"extensions": {"s": "2027-03-15 12:00+00:00"}}, "", True, 0),
        ({"extensions": {"s": WAIVED}}, "2028-01-01T00:00:00", False, 0),
        ({"extensions": {"other": WAIVED}}, "", True, 0.1),
    ],
)
def test_penalty(settings, time, is_marked, share):
    assert Deadline(**POLICY | settings).lateness("s", time, is_marked).share == share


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
