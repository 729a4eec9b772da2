"""`own_table` reads a CSV file as people save one, or says why it cannot."""

import re

import pytest

from autograder import own_table
from autograder.common import limits

PLAIN = "town,rent,garden\nÅre,1250.5,None\nNice,,Small\nBonn,900,Large\n"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save_and_read(content, path="flats.csv", **options):
        (tmp_path / "flats.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return own_table(path, **options)

    return save_and_read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (PLAIN, {}),
        (PLAIN.replace("\n", "\r\n").encode("utf-8-sig"), {}),
        (PLAIN.replace("\n", "\r"), {}),
        (PLAIN.replace(",", "\t"), {}),
        (PLAIN.replace(",", " , "), {}),
        (PLAIN.replace("\n", ",,\n") + ",,,,\n\n", {}),
        (",,\n" + PLAIN, {"skiprows": 1}),
        (PLAIN.replace(",", ";").replace(".", ","), {"decimal": ","}),
        (PLAIN.replace("1250.5", '"1,250.5"'), {"thousands": ","}),
        (PLAIN.replace(",,", ",-999,"), {"na_values": -999}),
        (PLAIN.replace(",,", ",?,"), {"na_values": ["?"]}),
        (PLAIN.replace(",,", ",?,"), {"na_values": {"rent": ["?"]}}),
        ("Rents, 2020\n" + PLAIN.replace(",", ";"), {"skiprows": 1}),
        (PLAIN.encode("cp1252"), {"encoding": "cp1252"}),
        (PLAIN, {"path": "C:\\Users\\me\\FLATS.CSV"}),
        (PLAIN, {"path": "/Users/me/Desktop/Flats.csv"}),
    ],
)
def test_the_same_table_however_it_was_saved(read, capsys, content, options):
    table = read(content, **options)
    assert table.fillna(-1).to_dict("list") == {
        "town": ["Åre", "Nice", "Bonn"],
        "rent": [1250.5, -1, 900],
        "garden": ["None", "Small", "Large"],
    }
    assert capsys.readouterr().out == "Read flats.csv: 3 rows and 3 columns.\n"


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (PLAIN.replace(",", ";").replace(".", ","), "rent was read as text.*'1250,5'.*decimal="),
        (PLAIN.replace(",,", ",?,"), r"na_values=\['\?'\]"),
        (PLAIN.replace("900", "$900"), "remove the units"),
        (PLAIN + "Total,2150.5,\n", "last row seems to be a total"),
        (PLAIN + "Source: a survey\n", "last row has only one value"),
        (PLAIN.replace("garden", "rent"), "two columns are called rent"),
        (PLAIN.replace("garden", ""), 'no name, so it is now "Unnamed: 2"'),
    ],
)
def test_what_may_be_misread_is_pointed_out(read, capsys, content, advice):
    read(content)
    assert re.search(f"Check: .*{advice}", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("town,rent\n", "no rows"),
        ("Rents in 2020\n" + PLAIN, "skiprows"),
        ("Rents in 2020,,\n" + PLAIN, "skiprows"),
        ("1,2.5,3\n4,5,6\n", "does not seem to name"),
        (PLAIN + "Rome,1,200,Small\n", "line 5"),
        ("x,y\n0,5,7\n1,6,8\n", "more values than"),
        (PLAIN.encode("cp1252"), "CSV UTF-8"),
        (PLAIN.encode("utf-16"), "CSV UTF-8"),
        (b"PK\x03\x04 a workbook", "is a spreadsheet"),
        pytest.param(b"a,b\n" + b"1,2\n" * (limits.OWN_TABLE_BYTES // 4), "over 5 MB", id="large"),
    ],
)
def test_a_file_that_is_not_one_table_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content)


def test_a_wrong_name_lists_the_tables_that_are_there(read):
    with pytest.raises(FileNotFoundError, match="no file rents.csv.*are: flats.csv"):
        read(PLAIN, path="rents.csv")
