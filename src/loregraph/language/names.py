"""The keys under which a node's names are looked up."""

import re

from loregraph.language.terms import fold

_SPELLED = {"+": " plus ", "#": " sharp "}
_TITLE_LENGTH = 80


def slug(name: str) -> str:
    """A readable key that ignores case, accents and spacing, but keeps `C`, `C++`, `C#` and `???` apart."""
    folded = fold(name).casefold().replace("'", "")
    spelled = re.sub(r"(?<=[\w+])[+#](?!\w)", lambda sign: _SPELLED[sign[0]], folded)
    return "-".join(re.findall(r"[^\W_]+", spelled) or folded.split())


def name_key(name: str) -> str:
    """The key of a title, alias or loosely written path: `./Docs/My Page.md` gives `docs/my-page`."""
    bare = re.sub(r"\.(?:md|markdown|txt)$", "", name.strip().replace("\\", "/"), flags=re.IGNORECASE)
    return "/".join(slug(part) for part in bare.split("/") if part not in ("", ".", ".."))


def exact_key(name: str) -> str:
    """The key of a name that counts only when written to the letter, as a full path does."""
    return f"/{name}"  # no other key starts with a slash


def title_from(body: str) -> str:
    """A title for text that was given none: the start of its first line."""
    line = " ".join(re.sub(r"^#+ ", "", body.lstrip()[:400].partition("\n")[0]).split())
    return line if len(line) <= _TITLE_LENGTH else line[:_TITLE_LENGTH].rsplit(" ", 1)[0] + "…"


def shortened(text: str, most: int) -> str:
    """Returns the text up to the end of a word."""
    text = text.strip()
    return text if len(text) <= most else text[:most].rsplit(None, 1)[0] + "…"


def one_line(text: str, most: int) -> str:
    """As `shortened`, with a space in place of each run of blanks."""
    return shortened(" ".join(text.split()), most)


def spaced(name: str) -> str:
    """The words of `listStacks`, `list_stacks` or `PDFExporter`."""
    return " ".join(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_&-]", " ", name).split()) or name
