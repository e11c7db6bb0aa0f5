from datetime import UTC, datetime

import pytest

from loregraph import InvalidInput
from loregraph.language.dates import find_periods, parse_time

MOMENT = datetime(2023, 5, 18, 13, 56, tzinfo=UTC)


@pytest.mark.parametrize(
    "written",
    [
        "2023-05-18T13:56:00Z",
        "2023-05-18 15:56+02:00",
        "2023-05-18T13:56",
        "2023/05/18 13:56:00 UTC",
        "2023-05-18t13:56:00z",
        "1:56 pm on 18 May, 2023",
        "May 18th, 2023 at 1:56 PM",
        "Thu, 18 May 2023 08:26:00 -0530",
        "Thu May 18 13:56:00 2023",
        "18.05.2023, 13:56:00",
        "18/05/2023 13:56",
        "5/18/2023 1:56 PM",
        "18-May-2023 13:56",
        1684418160,
        1684418160000,
        "1684418160.0",
        datetime(2023, 5, 18, 13, 56),  # noqa: DTZ001
    ],
)
def test_every_usual_spelling_gives_the_same_moment(written):
    assert parse_time(written) == MOMENT


@pytest.mark.parametrize(
    "written", ["soon", "", "2023-13-01", "31 February 2023", "18 May 2023 25:00", True, [], 1e300]
)
def test_what_is_not_a_date_is_refused(written):
    with pytest.raises(InvalidInput, match="is not a date"):
        parse_time(written)


def test_day_and_month_are_never_guessed():
    with pytest.raises(InvalidInput, match="day-first or month-first"):
        parse_time("01/02/2024")


@pytest.mark.parametrize(
    ("question", "start", "days"),
    [
        ("what broke on 3 March, 2022?", "2022-03-03", 1),
        ("what broke in March 2022?", "2022-03-01", 31),
        ("what did we ship in 2021", "2021-01-01", 365),
        ("what broke yesterday?", "2023-05-17", 1),
        ("what broke last week?", "2023-05-08", 7),
    ],
)
def test_a_question_names_a_period(question, start, days):
    (period,), _ = find_periods(question, MOMENT)
    assert (str(period.start.date()), (period.end - period.start).days) == (start, days)


def test_a_month_without_a_year_is_that_month_of_any_year():
    (period,), _ = find_periods("where were we in May?", MOMENT)
    assert period.days_from(MOMENT) == period.days_from(MOMENT.replace(year=2011)) == 0
    assert period.days_from(MOMENT.replace(month=9)) > 90


@pytest.mark.parametrize("question", ["may I deploy v1.2.3?", "is port 2024 open?", "version 2023.99.1"])
def test_numbers_and_verbs_are_not_dates(question):
    assert find_periods(question, MOMENT) == ([], question)
