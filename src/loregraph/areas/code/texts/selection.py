"""Decides which text files are worth reading."""

import posixpath
import re

from loregraph.areas.code.texts.formats import UNKNOWN, Format, format_of
from loregraph.language import exclusions

_BINARY = """png jpg jpeg gif webp avif ico icns bmp tif tiff heic psd svg eps ps ai mp3 mp4 m4a wav ogg flac webm
mov avi mkv ttf otf woff woff2 eot gz tgz bz2 xz 7z rar tar jar war whl egg deb rpm dmg iso exe dll so dylib a o obj
class pyc pyo wasm bin db sqlite sqlite3 db-wal db-shm mo npy npz pkl pickle parquet onnx pt h5 safetensors doc xls
xlsx ppt pptx odt ods rtf swp"""
_BINARY_ENDINGS = frozenset(f".{ending}" for ending in _BINARY.split())
_PROJECT_FOLDERS = r"\.(?:github|gitlab|gitea|forgejo|circleci|buildkite|woodpecker|devcontainer|husky|ci)/"
_PROJECT_DOTFILES = r"\.(?:pre-commit-config|golangci|rubocop|readthedocs|eslintrc|prettierrc|goreleaser)\.\w+$"
_HIDDEN = re.compile(rf"/(?!{_PROJECT_FOLDERS}|{_PROJECT_DOTFILES})\.[^/]*(/?)")
_TRANSLATIONS = re.compile(r"(?i)/_?(?:locales?|i18n|l10n|intl|langs?|languages|translations?|messages)/(.*)")
_LANGUAGE = re.compile(r"(?:^|[/._])([a-z]{2}|fil|ckb)(?:[_-][A-Za-z]{2,4}){0,2}(?=/|\.\w+$)")
_CATALOGUES = re.compile(r"\.(?:pot?|xliff|xlf)$|/values-[a-z]{2}(?:-r[A-Z]{2})?/|/(?!en|Base)[\w-]+\.lproj/")
_OF_MESSAGES = (".json", ".yml", ".yaml", ".toml", ".properties", ".xml", ".ini", ".arb", ".ftl", ".resx")
_OF_SETTINGS = ("yaml", "json", "toml", "ini", "properties", "conf", "hcl", "dockerfile", "make")

# In characters. Few people write more by hand, and a dump or a saved page would flood a search.
_MOST = 500_000
_MOST_OF_DATA_FORMATS = 100_000
_MOST_OF_A_FIXTURE = 20_000
_DATA_FORMATS = ("json", "xml", "yaml", "text", "html")
_MOST_OF_RECORDS = 20_000


def declines(path: str, tracked: bool, in_repository: bool) -> str:
    """Returns the reason why the path alone rules a file out, or nothing."""
    ending = posixpath.splitext(path)[1].lower()
    if ending in _BINARY_ENDINGS:
        return exclusions.BINARY
    if _is_translation(path):
        return exclusions.TRANSLATION
    format, hidden = format_of(path), None if tracked else _HIDDEN.search(f"/{path}")
    is_known_dotfile = hidden and not hidden[1] and format not in (UNKNOWN, format_of(f"any{ending}"))
    if (hidden and not is_known_dotfile) or path.endswith(".loregraphignore"):  # that names what is to stay out
        return exclusions.HIDDEN
    if format.purpose == "data":
        return exclusions.DATA
    return exclusions.UNKNOWN if format == UNKNOWN and ending and not in_repository else ""


def _is_translation(path: str) -> bool:
    """English is taken for the language that the messages are written in. A catalogue only repeats the code's."""
    if _CATALOGUES.search(f"/{path}"):
        return True
    inside = _TRANSLATIONS.search(f"/{path}")
    language = _LANGUAGE.search(inside[1]) if inside and path.endswith(_OF_MESSAGES) else None
    return language is not None and (language[1] != "en" or not re.search(r"en(?:[_-](?i:us))?\b", language[0]))


def holds_settings(path: str, format: Format) -> bool:
    """Whether a value in the file is a literal that configures something, and no variable or label."""
    return format.name in _OF_SETTINGS and not _TRANSLATIONS.search(f"/{path}")


def most_characters(format: Format, *, is_fixture: bool) -> int:
    """Returns the length past which a file is taken for data."""
    if format.purpose == "source":
        return _MOST
    if is_fixture:
        return _MOST_OF_A_FIXTURE
    return _MOST_OF_DATA_FORMATS if format.name in _DATA_FORMATS and format.purpose != "schema" else _MOST


def is_records(format: Format, text: str) -> bool:
    """Whether it is a long list of rows, as an export or a dump is."""
    if len(text) < _MOST_OF_RECORDS:
        return False
    if format.name == "sql":
        return 2 * len(re.findall(r"(?im)^[ \t]*+(?:insert into\b|\(?\d+[,\t])", text)) > text.count("\n")
    return format.name == "json" and text.lstrip().startswith("[")
