"""Timestamps as people and programs write them, and the periods that a question names."""

import re
from datetime import UTC, date, datetime, timedelta, timezone
from typing import NamedTuple

from loregraph.model.errors import InvalidInput, quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<name>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_FULL_DATES = (
    rf"\b{_YEAR}[-/.年](?P<month>\d{{1,2}})[-/.月](?P<day>\d{{1,2}})(?!\d)日?",
    rf"\b{_DAY}(?: of)?[ -]{_MONTH},?[ -]?{_YEAR}",
    rf"\b{_MONTH} {_DAY},? ?{_YEAR}",
    rf"\b(?P<day>\d{{1,2}})\.(?P<month>\d{{1,2}})\.{_YEAR}",
    rf"\b(?P<first>\d{{1,2}})[/-](?P<second>\d{{1,2}})[/-]{_YEAR}",
)
_PARTIAL_DATES = (
    rf"\b{_MONTH},? (?:of )?{_YEAR}",
    rf"\b{_DAY}(?: of)? {_MONTH}",
    rf"\b{_MONTH} {_DAY}",
    rf"\b(?:in|during|since|of|early|late|mid|last|this)[ -]{_MONTH}",
    rf"\b(?:in|during|since|of|early|late|spring|summer|autumn|fall|winter) {_YEAR}",
)
_CLOCK = r"(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]\.?m\b\.?)? ?(?:z|utc|gmt)? ?(?:([+-]\d\d):?(\d\d))?"
_FILLER = r"\b(?:on|at|t|(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)\b|[\s,]"
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "a few": 3}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AWAY = {"today": 0, "tonight": 0, "this morning": 0, "yesterday": -1, "last night": -1, "tomorrow": 1}
_DAYS_AWAY |= {"day before yesterday": -2, "day after tomorrow": 2}
_RELATIVE = (
    rf"\b(?:(?P<word>{'|'.join(_DAYS_AWAY)})"
    rf"|(?P<which>last|this|past|next) (?P<span>weekend|week|month|year|{'|'.join(_WEEKDAYS)})"
    rf"|(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>day|week|month|year)s? ago)\b"
)
_RELATIVE_HINTS = ("today", "yesterday", "tonight", "tomorrow", "last ", "this ", "past ", "next ", " ago")


class Period(NamedTuple):
    """The time from `start` up to `end`. A `yearly` one was named without a year and stands for every year."""

    start: datetime
    end: datetime
    yearly: bool = False

    def __str__(self) -> str:
        first, last = self.start.date(), (self.end - timedelta(days=1)).date()
        return str(first) if first == last else f"{first}/{last}"

    def meets(self, other: "Period") -> bool:
        """Whether another period overlaps this one, and is not far vaguer."""
        middle, days = other.start + (other.end - other.start) / 2, (other.end - other.start).days
        return days <= max(7, (self.end - self.start).days) and abs(self.days_from(middle)) <= (days - 1) / 2

    def days_from(self, moment: datetime) -> float:
        """Days from the period to the moment: 0 inside it, negative before it."""
        offset = (moment - self.start).total_seconds() / 86_400
        length = (self.end - self.start).days
        if self.yearly:
            offset = (moment.timetuple().tm_yday - self.start.timetuple().tm_yday + 150) % 365 - 150
        return offset if offset < 0 else max(0.0, offset - length)


def now() -> datetime:
    return datetime.now(UTC)


def parse_time(value: object) -> datetime:
    """A moment in UTC, from a datetime, Unix time or text. A time without a zone is taken as UTC."""
    try:
        moment = _parse(value)
        return moment.replace(tzinfo=UTC) if moment.tzinfo is None else moment.astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise InvalidInput(f"{quoted(value)} is not a date; write it as 2026-03-14 or 2026-03-14T09:30Z") from None


def _parse(value: object) -> datetime:
    if isinstance(value, datetime):
        return value
    if isinstance(value, bool) or not isinstance(value, str | int | float | date) or len(str(value)) > 100:
        raise ValueError
    text = str(value).strip()
    if not isinstance(value, str | date) or re.fullmatch(r"\d{9,}(\.\d+)?", text):
        seconds = float(text)
        while 1e11 < seconds < 1e20:  # milliseconds, microseconds or nanoseconds
            seconds /= 1000
        return datetime.fromtimestamp(seconds, UTC)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_written(text)


def _parse_written(written: str) -> datetime:
    text = " ".join(written.lower().split())
    time, zone = timedelta(), UTC
    if clock := re.search(_CLOCK, text):
        hour, minute, second = int(clock[1]), int(clock[2]), int(clock[3] or 0)
        if hour > (12 if clock[4] else 23) or minute > 59 or second > 60:
            raise ValueError
        if clock[4]:
            hour = hour % 12 + (12 if clock[4].startswith("p") else 0)
        if clock[5]:
            zone = timezone(timedelta(hours=int(clock[5]), minutes=int(clock[5][0] + clock[6])))
        time = timedelta(hours=hour, minutes=minute, seconds=second)
        text = " ".join(text.replace(clock[0], " ").split())
    for pattern in _FULL_DATES:
        found = re.search(pattern, text)
        if found and not re.sub(_FILLER, "", text.replace(found[0], " ")):
            if period := _period(found):
                return period.start.replace(tzinfo=zone) + time
            raise InvalidInput(f"{quoted(written)} could be day-first or month-first; write it as YYYY-MM-DD")
    raise ValueError


def _period(found: re.Match[str]) -> Period | None:
    """The period of a matched date, or None where day and month cannot be told apart."""
    parts = found.groupdict()
    month = _MONTHS.index(parts["name"][:3]) + 1 if "name" in parts else int(parts.get("month", 0))
    day = int(parts.get("day", 0))
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["second"])))
        if day <= 12 and day != month:
            return None
    year = int(parts.get("year", 2000))
    if "day" in parts or "first" in parts:
        start = datetime(year, month, day, tzinfo=UTC)
        return Period(start, start + timedelta(days=1), "year" not in parts)
    if month:
        start = datetime(year, month, 1, tzinfo=UTC)
        return Period(start, (start + timedelta(days=32)).replace(day=1), "year" not in parts)
    return Period(datetime(year, 1, 1, tzinfo=UTC), datetime(year + 1, 1, 1, tzinfo=UTC))


def find_periods(text: str, today: datetime) -> tuple[list[Period], str]:
    """The periods that a question names, and the question without them. "Last week" counts from `today`."""
    periods = []
    dated = re.search(rf"\d|\b(?:{'|'.join(_MONTHS)})", text, re.IGNORECASE)  # spares most compiling
    for pattern in _FULL_DATES + _PARTIAL_DATES if dated else ():
        for found in re.finditer(pattern, text.lower()):
            try:
                period = _period(found)
            except ValueError:  # it only looked like a date, as a version number can
                continue
            if period:
                periods.append(period)
                text = re.sub(re.escape(found[0]), " ", text, flags=re.IGNORECASE)
    if relative := relative_periods(text, today):
        return [*periods, *relative.values()], re.sub(_RELATIVE, " ", text, flags=re.IGNORECASE)
    return periods, text


def relative_periods(text: str, today: datetime) -> dict[str, Period]:
    """What "yesterday", "last Friday" or "two weeks ago" in the text meant on that day."""
    lower = text.lower()
    if not (1010 < today.year < 9000 and any(map(lower.__contains__, _RELATIVE_HINTS))):
        return {}
    midnight = today.replace(hour=0, minute=0, second=0, microsecond=0)
    return {found[0]: _relative(found, midnight) for found in re.finditer(_RELATIVE, lower)}


def _relative(found: re.Match[str], midnight: datetime) -> Period:
    span, step = found["span"], {"last": -1, "past": -1, "next": 1}.get(found["which"], 0)
    if found["word"]:
        ahead, length = _DAYS_AWAY[found["word"]], 1
    elif found["count"]:
        length = _UNIT_DAYS[found["unit"]]
        ahead = -(_COUNTS.get(found["count"]) or int(found["count"])) * length - length // 2
    elif span in _WEEKDAYS or span == "weekend":
        ahead = (_WEEKDAYS.index(span) if span in _WEEKDAYS else 5) - midnight.weekday()
        length = 1 if span in _WEEKDAYS else 2
        ahead += -7 * (step < 0 and ahead + length > 0) + 7 * (step > 0 and ahead <= 0)
    elif found["which"] == "past":
        ahead, length = 1 - _UNIT_DAYS[span], _UNIT_DAYS[span]
    elif span == "week":
        ahead, length = 7 * step - midnight.weekday(), 7
    else:
        months = 12 if span == "year" else 1
        first = (midnight.year * 12 + midnight.month - 1) // months * months + step * months
        start, end = (datetime(month // 12, month % 12 + 1, 1, tzinfo=UTC) for month in (first, first + months))
        return Period(start, end)
    return Period(midnight + timedelta(days=ahead), midnight + timedelta(days=ahead + length))
