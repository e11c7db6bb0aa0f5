"""Splits a shell command into the programs that it runs. It never fails, and so only approximates the grammar."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_LONGEST, _LONGEST_WITH_DOCUMENTS = 4000, 100_000  # characters
_TOKEN = (
    r"""(?P<skipped>\\\n|(?<=\|)[ \t]*\n|(?<!\S)#.*"""
    r"""|(?:(?<!\S)\d|&)?(?:>[>|]?|<+)(?:&[\d-]|[ \t]*(?:"[^"]*"|'[^']*'|[^\s;&|()]*)))"""
    r"""|(?P<operator>&&|\|[|&]?|[;&\n])"""
    r"""|(?:"(?:\\[\s\S]|[^"\\])*"?|'[^']*'?|\$\([^)]*\)?|\\.|[^\s;&|()<>"'])+"""
)
_HERE_DOCUMENT = r"""(?<!<)<<-?[ \t]*+['"\\]?([A-Za-z_][\w-]*+)"""
_SHELLS = ("sh", "bash", "zsh", "dash")
_PREFIXES = word_set("! { } do done if then elif else fi while until sudo env time nice nohup exec timeout")
_NO_WORK = word_set("cd pushd popd echo printf export set unset source . true : sleep exit for clear")
_READERS = word_set(
    """
    [ [[ ack ag awk basename bat cat cmp column command cut date df diff dirname dmesg du egrep fd fgrep file find grep
    head hexdump jq journalctl less ls lsof man more nl od pgrep printenv ps pwd readlink realpath rg sed sort stat
    strings tac tail tee test tr tree type uniq wc whereis which whoami xargs xxd yq zcat zgrep
    get-childitem get-content select-string
    """
)
_READING_VERBS = word_set(
    """
    blame cat-file check-ignore checks describe diff doc events grep help history info inspect list log logs ls ls-files
    ls-tree merge-base ps reflog rev-list rev-parse shortlog show status view
    """
)
_MANAGERS = word_set("git gh glab hg jj svn docker podman kubectl helm go npm pnpm yarn pip uv systemctl")


class Step(NamedTuple):
    """One run of a program, without its quotes and redirections."""

    words: tuple[str, ...]
    variables: tuple[str, ...] = ()
    """The `NAME=value` words before it."""
    after: str = ""
    """The operator before it, such as `&&` or `|`. A new line is `;`."""
    output: str = ""
    """The file that its standard output goes to."""

    @property
    def program(self) -> str:
        """Its name without a folder."""
        return self.words[0].replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")

    @property
    def does_work(self) -> bool:
        """False for `cd`, `echo` and the like."""
        return self.program not in _NO_WORK

    @property
    def only_reads(self) -> bool:
        """Whether it shows what is there already, as `cat` and `git log` do. Its output is then not its own words."""
        if self.program == "sed":
            return not any(word.startswith(("-i", "--in-place")) for word in self.words)
        if self.program in _MANAGERS:
            verbs = [word for word in self.words[1:] if not word.startswith("-")]
            nests = self.program in ("gh", "glab") or verbs[:1] in (["compose"], ["stash"], ["pip"])
            return not _READING_VERBS.isdisjoint(verbs[: 2 if nests or "-C" in self.words[:3] else 1])
        return self.program in _READERS and not self.words[0].startswith((".", "bin/", "script"))


@lru_cache(maxsize=500)  # each stage of recording asks again
def steps_of(command: str) -> Sequence[Step]:
    """Returns them in order, also those inside `bash -c "…"`."""
    steps, words, after, output = list[Step](), list[str](), "", ""
    for token in tokens_of(f"{without_here_documents(command)}\n"):
        if token["operator"]:
            if words:
                steps += _unwrapped(words, after, output)
                words, after = [], ";" if token[0] == "\n" else token[0].replace("|&", "|")
            output = ""
        elif token["skipped"]:
            output = output_of(token[0]) or output
        else:
            words.append(_unquoted(token[0]))
    return steps + _unwrapped(words, after, output)  # which are left if a quotation is not closed


def without_here_documents(command: str) -> str:
    """Returns the start of the command. Of a here-document, only the `<<EOF` is left."""
    if "<<" not in command:
        return command[:_LONGEST]
    kept, endings = [], list[str]()
    for line in command[:_LONGEST_WITH_DOCUMENTS].split("\n"):
        if not endings:
            kept.append(line)
            endings = re.findall(_HERE_DOCUMENT, line)
        elif line.strip().rstrip(")\"'") == endings[0]:
            kept[-1] += line.strip().removeprefix(endings.pop(0))
    return "\n".join(kept)[:_LONGEST]


def tokens_of(text: str) -> Iterator[re.Match[str]]:
    """Each is a word, an `operator`, or `skipped`: a redirection, a comment or the end of a line that goes on."""
    return re.finditer(_TOKEN, text)


def output_of(token: str) -> str:
    """Returns the file to which a token sends standard output, or nothing."""
    target = token.removeprefix("1").lstrip(">| \t") if token.startswith((">", "1>")) else ""
    return _unquoted(target) if target and target[0] != "&" else ""


def _unquoted(word: str) -> str:
    if word[0] in "\"'":
        return word[1:].removesuffix(word[0])
    return word.replace('"', "").replace("'", "")


def _unwrapped(words: list[str], after: str, output: str) -> list[Step]:
    variables = []
    for at, word in enumerate(words):
        name, equals, _ = word.partition("=")
        if equals and name.isidentifier():
            variables.append(word)
        elif word and word not in _PREFIXES and not (at and word[0] in "-0123456789"):  # as in `timeout -k 5 60`
            step = Step(tuple(words[at:]), tuple(variables), after, output)
            if step.program in _SHELLS and len(step.words) > 2 and step.words[1] in ("-c", "-lc", "-ec"):
                inner = steps_of(step.words[2])
                return [*(first._replace(after=after) for first in inner[:1]), *inner[1:]]
            return [step]
    return [Step(("export", *variables), (), after)] if variables else []
