"""The forms of each toolchain's output, as patterns for the start of a line without its indentation."""


def _any(*patterns: str) -> str:
    return f"(?:{'|'.join(patterns)})"


PREFIX = _any(  # what is put before another program's line
    r"\[(?!(?i:error|fatal|warn|info|debug|masked))[\w:./@ -]{1,40}\] ",  # mise, concurrently
    r"(?:[\w@/.-]+:|[\w@.-]+/[\w/.-]+ )(?:build|test|lint|typecheck|dev)[\w:-]*: ",  # turbo, pnpm, bun
    r"[\w.-]+[-_]\d+ +\| |#\d+ \d+\.\d+ ",  # compose, BuildKit
    r"\d{4}[-/]\d\d[-/]\d\d[T ][\d:.,]+Z? ",  # a logger's clock
    r"│ (?=Error: )",  # Terraform's box
)
WARNING = r"(?i:(?:\W{0,3}|\S+:? +)warn(?:ing)?\b)|\S*Warning: "
PASSED_TEST = r"--- PASS|\(pass\)|ok\s|PASS|[✓✔√]|\S+ PASSED"
NOISE = _any(
    WARNING,
    PASSED_TEST,
    r"(?i:(?:\W{0,3}|\S+: |npm )(?:note|hint|help|info|debug|notice)[]: ])",
    r"\$ |> |Exit code:? \d+$|ERROR: usage: ",  # an echoed command
    r'at |File "|Traceback |\d* *[|│]',  # frames, and numbered source
    r"=== |--- SKIP|\(skip\)|\S+ (?:SKIPPED|XFAIL)",
)
FAILED_TEST = _any(
    r"--- FAIL: ",  # Go
    r"(?:FAILED|ERROR) \S+(?:::|\.py\b)|(?:FAIL|ERROR): \w+ \(",  # pytest, unittest
    r"test \S+ \.\.\. FAILED",  # cargo
    r"● (?!Console|Test suite)|FAIL +\S+ > |\(fail\) |not ok \d|✖ .*\dms\)$",  # jest, vitest, bun, TAP, Node
    r"\S.* > .* FAILED$|\[ERROR\] +\w+\.\w+:\d+ ",  # Gradle, Maven
    r"rspec \./\S+:\d+ |\w+#test_\w+ \[",  # RSpec, minitest
    r"Failed \S+ \[\d|\d+\) (?:test |\S+::test)|\[ +FAILED +\] \w+\.",  # .NET, ExUnit, PHPUnit, GoogleTest
)
DIAGNOSTIC = _any(
    r"(?:\[ERROR\] |e: |vet: )?(?:file://|[A-Z]:)?[^\s:(]+\.[A-Za-z]\w{0,6}"
    + _any(r":\d+:\d+(?::| -)? (?!: #)", r":\d+: (?:fatal )?error", r"\(\d+,\d+\): error", r":\[\d+,\d+\] "),
    r"\d+:\d+ +error ",  # ESLint
    r"error\[E\d+\]",  # rustc
)
RULE = r"[A-Z]{1,4}\d{3,4} \S"  # ruff, which puts the place on the next line
PLACE = r"[^\s:(]+\.[A-Za-z]\w{0,6}:\d+: [^:]"  # which is also how a test's log and `grep -n` start a line
EXCEPTION = _any(
    r'(?:Caused by: |Uncaught |Unhandled exception\. |Exception in thread "[^"]*" )?'
    r"(?:[\w$]+(?:\.|::))*[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?(?:: |:?$)",
    r"(?:[a-z_]\w*\.)+[A-Z]\w+: ",  # one of any name, with its module
    r"\S+:\d+:in .*\([\w:]+\)$",  # Ruby
    r"panic: |thread '.*panicked at ",
)
LABELLED = _any(
    r"""(?:[^\w\s"'/#*+-]{1,2} ?|[\w./-]+:? )?(?i:(?:fatal |parse |syntax )?error|fatal)"""
    r"(?: ?\[[\w/-]+\]| [A-Z]+\d+)?: (?!\S+ = ).*[^;,{]$",  # but not a field of that name in quoted source
    r"(?:\w+ )?ERROR +\S|\[(?:ERROR|FATAL)\] +\S|E: ",
    r"(?:npm|yarn) (?:ERR!|error) |error [A-Z]|ERR_PNPM_|Cannot find (?:module|package) ",
    r"imports .*: import cycle|no Go files in ",
    r"CONFLICT \(|! \[(?:remote )?rejected\]",  # git
    r"(?:\S*make(?:\[\d+\])?|\S+:\d+): \*\*\* ",
    r"Error response from |Cannot connect to the Docker|curl: \(\d+\)|(?i:unknown (?:shorthand )?(?:flag|command))",
)
SYSTEM = _any(  # what a shell or the operating system says, after a program's name
    r"""[^\s"']+(?: \w+)?: .*(?i:command not found|: not found$|no such file or directory|permission denied"""
    r"|(?:syntax|parse) error|no matches found|(?:illegal|invalid|unrecognized|unknown) option|\(HTTP [45]\d\d\)"
    r"|no module named|connection refused|address already in use|undefined reference to|is not a \w+ command)",
    r".* is not recognized as ",
    r"(?:(?:\S*/)?(?:ba|z)?sh|\(eval\)):(?: -c:)?(?: line | |\w+:)?\d+: ",
)
HEADING = (  # which the cause follows
    r"(?i:(?:error:? |fatal: )?(?:build|compilation|install|deploy|tests?|lint|checks?|task|job|script) failed\W*$)"
)
VERDICT = _any(  # these say that something failed, but not what
    HEADING,
    r"FAIL(?:ED|URE)?(?:$|:?\s+\S+(?:$|\s+[\[(\d])| \(|: Build failed)",
    r"(?:exit status|Exited with code) [1-9]|(?:\[\w+\] )?BUILD FAIL|test result: FAILED",
    r"ERROR (?:task| run) failed|ERROR: (?:InvocationError|Job failed)|\S*make(?:\[\d+\])?: \*\*\* \[",
    r"(?:npm|yarn) (?:ERR!|error) (?:code|errno|path|syscall|command|workspace|location|Lifecycle|A complete|Test)",
    r'(?i:error:? (?:command failed|could not compile|aborting due|test failed|script "|recipe `|subprocess-exited))',
    r"\W*ELIFECYCLE|error: failed to push some|Node\.js v\d|collect2: error",
    r"\[ERROR\] (?:COMPILATION|Failed to execute goal|Tests run|Failures:|Errors:)",
    r"(?:=+ |Tests?:? +|Test (?:Files|Suites):? +|\d+ \w+, |Found )?"
    r"[1-9]\d* (?:fail(?:ed|ing|ures?)?|errors?|issues)(?:[,:.]| in | \||$)",
    r"✖ \d+ problems? \([1-9]",
)
ASSERTION = (
    r"assert |error: (?:'[^']*'|\|-)$|[\w.]*Assertion\w*Error\b|(?:[Ee]rror: )?expect\(|thread '.*panicked at .*:$"
)
PASSED = r"ok\s|OK\b|PASS$|.*\b\d+ pass(?:ed|ing)?\b|test result: ok|(?:\[INFO\] )?BUILD SUCCESS"
CROSSED = r"[✗✘✖×❌] "
COMPLAINT = _any(  # in no known form
    r"(?i:.*(?<![\w/])(?:errors?|fail(?:ed|ure|s)?|fatal|cannot|can't|could ?n[o']t|unable to"
    r"|not (?:found|allowed|permitted|set|configured|installed|running)|no such|denied|refused|invalid|unknown"
    r"|unrecognized|unexpected|unreachable|unavailable|expired|missing"
    r"|required|needed|timed out|killed|aborted|segmentation fault|does not exist|already exists)\b(?![./]\w))",
    CROSSED,
)
OBJECTION = r"(?i:.*\b(?:no|not|nothing|must|bad|issues|would)\b)"  # which a success may say too
