"""An invented job queue, with all that competes with its source in a search, and model-labelled questions about it."""

PROJECT = r'''
--- src/kiln/backoff.py
"""How long a failed job waits before its next attempt."""
import random

MAX_DELAY = 3600

def exponential_delay(attempt, base=2.0):
    """Doubles the pause with each attempt, up to an hour."""
    return min(base * 2.0**attempt, MAX_DELAY)

def with_jitter(delay, spread=0.25):
    """Spreads retries out so that they do not all come at once."""
    return delay * random.uniform(1 - spread, 1 + spread)

def should_retry(job, error):
    return job.attempts <= job.max_attempts and not getattr(error, "permanent", False)
--- src/kiln/cron.py
"""Cron expressions."""
WEEKDAYS = {"mon": 1, "tue": 2, "wed": 3, "thu": 4, "fri": 5, "sat": 6, "sun": 0}

def parse_field(text, low, high):
    """Expands a star, a range, a list or a step into the set of its values."""
    span, _, step = text.partition("/")
    if span == "*":
        return set(range(low, high + 1, int(step or 1)))
    first, _, last = span.partition("-")
    return set(range(int(first), int(last or first), int(step or 1)))

class CronSchedule:
    def __init__(self, expression, zone="UTC"):
        minute, hour, day, month, weekday = expression.split()
        self.minutes, self.hours, self.zone = parse_field(minute, 0, 59), parse_field(hour, 0, 23), zone

    def next_run(self, after):
        """The first matching minute after a moment, in the schedule's time zone."""
        moment = after.astimezone(self.zone)
        while moment.minute not in self.minutes or moment.hour not in self.hours:
            moment += MINUTE
        return moment
--- src/kiln/serializers.py
"""A job's arguments as bytes."""
import json, zlib

COMPRESS_ABOVE = 4096

def encode_payload(arguments):
    data = json.dumps(arguments, default=encode_extra).encode()
    return zlib.compress(data) if len(data) > COMPRESS_ABOVE else data

def encode_extra(value):
    """Dates and UUIDs become tagged strings."""
    if hasattr(value, "isoformat"):
        return {"$date": value.isoformat()}
    raise TypeError(f"cannot put {type(value).__name__} in a payload")

def decode_payload(data):
    return json.loads(zlib.decompress(data) if data[0] == 0x78 else data)
--- src/kiln/worker.py
"""The loop that takes jobs and runs them."""
import signal
from kiln.backoff import exponential_delay, should_retry
from kiln.serializers import decode_payload

class Worker:
    def run(self):
        signal.signal(signal.SIGTERM, self.request_shutdown)
        while not self.stopping:
            self.execute(self.store.claim_next(self.queues))

    def execute(self, job):
        try:
            job.function(**decode_payload(job.payload))
        except Exception as error:
            if should_retry(job, error):
                self.store.reschedule(job, exponential_delay(job.attempts))

    def request_shutdown(self, number, frame):
        """Finishes the current job and then exits. A second signal aborts it."""
        if self.stopping:
            raise SystemExit(1)
        self.stopping = True
--- src/kiln/storage/sqlite.py
"""Jobs in a SQLite file."""
class SqliteStore:
    def claim_next(self, queues):
        """Takes the due job of the highest priority, and marks it as running."""
        row = self.connection.execute("SELECT id FROM jobs WHERE state = 'due' ORDER BY priority, run_at").fetchone()
        self.connection.execute("UPDATE jobs SET state = 'running' WHERE id = ?", row)
        return row

    def reschedule(self, job, delay):
        self.connection.execute("UPDATE jobs SET state = 'due', run_at = run_at + ? WHERE id = ?", (delay, job.id))

    def purge_finished(self, days):
        """Deletes old completed jobs, and vacuums the file."""
        self.connection.execute("DELETE FROM jobs WHERE state = 'done' AND age > ?", (days,))
        self.connection.execute("VACUUM")
--- src/kiln/storage/leases.py
"""A running job is leased to one worker."""
LEASE_SECONDS = 30

def renew_lease(store, job, now):
    """The heartbeat: extends the lease while the job is still running."""
    store.set_expiry(job, now + LEASE_SECONDS)

def reap_expired(store, now):
    """Puts the jobs of crashed workers back in the queue."""
    for job in store.running():
        if job.lease_expiry < now:
            store.reschedule(job, 0)
--- src/kiln/ratelimit.py
class TokenBucket:
    """Limits how many jobs of a task start in a period."""

    def refill(self, now):
        self.tokens = min(self.capacity, self.tokens + int((now - self.updated) * self.rate))
        self.updated = now

    def acquire(self, now):
        self.refill(now)
        self.tokens -= 1
        return self.tokens >= 0

def parse_rate(text):
    count, unit = text.split("/")
    return int(count) / {"s": 1, "m": 60, "h": 3600}[unit]
--- src/kiln/settings.py
import os, tomllib

def load_settings(path="kiln.toml"):
    """Reads the configuration file, and lets KILN_ environment variables override it."""
    with open(path, "rb") as file:
        settings = tomllib.load(file)
    return settings | {name[5:].lower(): value for name, value in os.environ.items() if name.startswith("KILN_")}
--- tests/test_backoff.py
def test_exponential_delay_doubles_with_each_retry_attempt():
    assert exponential_delay(attempt=2) == 2 * exponential_delay(attempt=1)

def test_failed_job_is_retried_until_max_attempts():
    assert should_retry(Job(attempts=1, max_attempts=3), ValueError())
--- tests/test_cron.py
def test_cron_expression_with_a_range_of_hours():
    assert 9 in CronSchedule("0 9-17 * * *").hours

def test_next_run_of_a_cron_schedule_in_a_time_zone():
    assert CronSchedule("30 2 * * *", zone="Europe/Oslo").next_run(NEW_YEAR).hour == 2
--- tests/test_worker.py
def test_worker_finishes_the_current_job_on_sigterm_shutdown(worker):
    worker.request_shutdown(15, None)
    assert worker.stopping

def test_jobs_of_a_crashed_worker_go_back_in_the_queue_when_the_lease_expires(store):
    reap_expired(store, now=LATER)
    assert not store.running()

def test_payload_with_a_date_is_encoded_and_decoded():
    assert decode_payload(encode_payload({"day": TODAY}))
--- examples/newsletter.py
@task(rate="30/m", max_attempts=5, priority=1)
def send_newsletter(address):
    """An example of a job with a rate limit, a priority and retries."""

@task(cron="0 9-17 * * *", zone="Europe/Oslo")
def hourly_digest():
    """An example of a cron schedule in a time zone."""
--- CHANGELOG.md
# Changelog

## 1.4.0

- Fixed a crash of the worker when a job with a large payload failed and was retried.
- Fixed the rate limit of a task being ignored after a restart.
- A cron schedule now accepts a range of hours and a time zone.

## 1.3.0

- Dropped support for Python 3.8.
- Environment variables override the settings file.
- Fixed two workers running the same job after a lease expired.
--- .github/ISSUE_TEMPLATE/bug_report.md
# Bug report

## Describe the bug

What happened when the worker ran your job? Paste the full traceback of the error.

## Steps to reproduce

A minimal example, or a failing test.

## Expected behavior

What did you expect to happen instead?

## Environment

Kiln version, Python version, operating system.
--- README.md
# Kiln

A job queue in one SQLite file, with retries, cron schedules, priorities and rate limits.

## Install

Run `pip install kiln`. It needs Python 3.9 or later.
--- docs/tasks.md
# Writing tasks

## Retries

A job that fails is tried again after a delay that doubles each time. Set `max_attempts` on the task to choose how
often. To give up at once, raise an error whose `permanent` is true.

## Rate limits

Give a task `rate="30/m"` to start at most thirty of its jobs a minute. The units are `s`, `m` and `h`.

## Running on a schedule

Give a task a `cron` expression, such as `0 9 * * *` for every morning, and a `zone` if it is not meant in UTC.

## Arguments

Arguments are stored as JSON, so pass the id of a database row and not the object. Dates are allowed.
--- docs/operations.md
# Running workers

## Starting and stopping

Start one with `kiln worker`. To stop it without losing work, send SIGTERM and wait for the current job.

## Configuration

Settings are read from `kiln.toml`. In a container, set variables such as `KILN_CONCURRENCY` instead.

## Keeping the file small

Run `kiln purge --days 30` each night to delete the jobs that have finished.
'''

NOTES = (
    "We run at most four workers on one file, because more of them only wait for the write lock.",
    "Noor owns the cron schedules and the time zone handling.",
    "We decided against Redis as a store: the appliances that we ship to allow no second service.",
    "Releases go out on the first Monday of the month.",
)

CONVERSATION = (
    "Customers got the same invoice mail twice last night. Can you find out why?",
    """I read the logs of both workers. Rendering the invoice took 48 seconds, and the PDF library holds the interpreter
lock all that time, so the heartbeat thread never ran. The lease ran out, and the second worker took the job over.

```python
renew_lease(store, job, now)  # not reached for 48 s
```

I moved the rendering into a subprocess, and the mailer now records the invoice number before it sends.""",
    "Thanks. And how long did the migration of the archive take on staging?",
    """It took 26 minutes for nine million rows, most of it in building the index on the state column.

The file is locked meanwhile, so I would do it in the maintenance window on Sunday, after taking a copy.""",
)

_FORM = """{title}

## Describe the bug
{body}

## Expected behavior
{expected}

## Environment
Kiln version 1.4.0, Python version 3.12, operating system Ubuntu 24.04
"""


def _issue(title, body, expected):
    return _FORM.format(title=title, body=body, expected=expected)


# A question, and the path, the `path::symbol` or the words of the note or turn that answers it.
QUESTIONS = {
    "issues": (
        (
            _issue(
                "The last hour of a range is skipped",
                "My task has the expression `0 9-17 * * *`. The worker runs the job at nine and at four, but never at "
                "five. I wrote a failing test for it, following the newsletter example.",
                "A range includes its last value, as in every other cron.",
            ),
            "src/kiln/cron.py",
        ),
        (
            _issue(
                "Slow rates never get their tokens back",
                "With a rate of 30/m and a busy worker, jobs stop for good after the first thirty. It seems that the "
                "refill is rounded down to zero when it is asked several times a second. No error or traceback.",
                "Thirty jobs start each minute.",
            ),
            "src/kiln/ratelimit.py",
        ),
        (
            _issue(
                "Two processes claim the same job",
                "When we start eight workers in our load test, a due job is sometimes selected by two of them before "
                "either marks it as running, and so it runs twice. The changelog says that this was fixed.",
                "Each job is claimed once.",
            ),
            "src/kiln/storage/sqlite.py",
        ),
        (
            _issue(
                "Numbers from the environment stay strings",
                "I set KILN_CONCURRENCY=4 in my container to override the toml file, and the worker fails when it "
                "compares that with a number. The same value works in the file.",
                "A variable gets the type of the setting that it overrides.",
            ),
            "src/kiln/settings.py",
        ),
        (
            _issue(
                "One attempt too many",
                "A job with max_attempts=3 that always fails is run four times. Our tests count the calls, and the "
                "docs on retries say that this number chooses how often. A permanent error does stop it.",
                "Three attempts in all.",
            ),
            "src/kiln/backoff.py",
        ),
        (
            _issue(
                "Dates come back as dictionaries",
                "I pass a date as an argument, which the manual allows. The job gets {'$date': '2026-01-05'} instead, "
                "so the tagged string is written to the payload but never decoded. See the minimal example below.",
                "The job gets a date.",
            ),
            "src/kiln/serializers.py",
        ),
    ),
    "stack traces": (
        (
            """OverflowError: (34, 'Numerical result out of range')
Traceback (most recent call last):
  File "/srv/app/.venv/lib/python3.12/site-packages/kiln/worker.py", line 10, in run
    self.execute(self.store.claim_next(self.queues))
  File "/srv/app/.venv/lib/python3.12/site-packages/kiln/backoff.py", line 8, in exponential_delay
    return min(base * 2.0**attempt, MAX_DELAY)""",
            "src/kiln/backoff.py",
        ),
        (
            """FAILED tests/test_shop.py::test_job_is_queued
  File "/home/dev/shop/tests/test_shop.py", line 31, in test_job_is_queued
    charge.enqueue(amount=Decimal("9.90"))
  File "/home/dev/kiln/src/kiln/serializers.py", line 14, in encode_extra
TypeError: cannot put Decimal in a payload""",
            "src/kiln/serializers.py",
        ),
        ("KeyError: 'min' in parse_rate when the worker starts", "src/kiln/ratelimit.py"),
        ("sqlite3.OperationalError: cannot VACUUM from within a transaction", "src/kiln/storage/sqlite.py"),
    ),
    "short questions": (
        ("TokenBucket", "src/kiln/ratelimit.py::TokenBucket"),
        ("where is reap_expired defined?", "src/kiln/storage/leases.py::reap_expired"),
        ("exponential retry delay", "src/kiln/backoff.py::exponential_delay"),
        ("next run of a cron schedule in a time zone", "src/kiln/cron.py::CronSchedule.next_run"),
        ("jobs of a crashed worker go back in the queue", "src/kiln/storage/leases.py::reap_expired"),
        ("compression of large payloads", "src/kiln/serializers.py::encode_payload"),
        ("shutdown signal handling", "src/kiln/worker.py::Worker.request_shutdown"),
        ("which job is taken first by priority", "src/kiln/storage/sqlite.py::SqliteStore.claim_next"),
    ),
    "how to use it": (
        ("how do I limit a task to thirty jobs a minute?", "docs/tasks.md"),
        ("how can I run a task every morning?", "docs/tasks.md"),
        ("how do I stop a worker without losing work?", "docs/operations.md"),
        ("how do I configure it in a container?", "docs/operations.md"),
        ("how do I delete finished jobs?", "docs/operations.md"),
        ("how do I install it?", "README.md"),
    ),
    "tests, examples and changes": (
        ("which tests cover the cron schedule?", "tests/test_cron.py"),
        ("the test for exponential_delay", "tests/test_backoff.py"),
        ("show me an example of a job with a rate limit", "examples/newsletter.py"),
        ("which version dropped Python 3.8?", "CHANGELOG.md"),
    ),
    "notes and turns": (
        ("how many workers do we run on one file?", "at most four workers"),
        ("who owns the cron schedules?", "Noor"),
        ("why did we not use Redis?", "decided against Redis"),
        ("when do releases go out?", "first Monday"),
        ("what kept the heartbeat from running during the invoice job?", "holds the interpreter"),
        ("how many minutes did we need for nine million rows?", "26 minutes"),
    ),
}

UNANSWERABLE = (
    "run the tests again",
    "commit this",
    "yes, go ahead",
    "fix the error and try again",
    "What is the capital of Mongolia?",
    "how long should I boil an egg?",
    "how do I center a div with flexbox?",
    "Explain how photosynthesis works",
)
