"""Finds the file that a JavaScript or TypeScript import means: by its path, by tsconfig.json, or by package.json."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from loregraph.areas.code.languages import ancestors, shared_folders

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project

_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue")
_CUSTOMARY = {"@": "src", "$lib": "src/lib"}
_MOST_CONFIGS = 20
_CONFIG_DIR = "${configDir}"


def find(project: "Project", file: str, spelled: str) -> str | None:
    if spelled.startswith("."):
        paths = [f"{posixpath.dirname(file)}/{spelled}"]
    else:
        paths = [*_by_config(project, file, spelled), *_by_package(project, file, spelled), *_by_custom(file, spelled)]
    places = dict.fromkeys(place for path in paths for place in (path, project.across_roots(path)))
    return next(filter(None, (_file_at(project, posixpath.normpath(place)) for place in places)), None)


def _file_at(project: "Project", path: str) -> str | None:
    stem = re.sub(r"(?:\.d)?\.[cm]?[jt]sx?$", "", path)  # TypeScript is imported by the name of its output
    paths = (path, *(stem + ending for ending in _ENDINGS), *(f"{path}/index{ending}" for ending in _ENDINGS))
    return next(
        (path for path in paths if path in project.files and project.language(path).family == "javascript"), None
    )


def _by_config(project: "Project", file: str, spelled: str) -> Iterator[str]:
    near = (f"{folder}/{name}config.json" for folder in ancestors(file) for name in ("ts", "js"))
    configs = [path for path in near if path in project.settings][:1]
    for path in configs:  # the list grows as it is read
        for other in (*project.settings[path]["extends"], *project.settings[path]["references"]):
            start = _joined(posixpath.dirname(path), other)
            named = (start, f"{start}.json", f"{start}/tsconfig.json")
            configs += [n for n in named if "extends" in project.settings.get(n, ()) and n not in configs]
        del configs[_MOST_CONFIGS:]
    bases = [
        _from_config(configs[0], posixpath.dirname(path), base)
        for path in configs
        for base in project.settings[path]["base"]
    ]
    for path in configs:
        for target in _mapped(project.settings[path]["paths"], spelled):
            yield _from_config(configs[0], bases[0] if bases else posixpath.dirname(path), target)
    yield from (_joined(base, spelled) for base in bases[:1])


def _from_config(nearest: str, folder: str, path: str) -> str:
    """`${configDir}` is the folder of the configuration that applies, whichever one it extends has the path."""
    if path.startswith(_CONFIG_DIR):
        return _joined(posixpath.dirname(nearest), f".{path.removeprefix(_CONFIG_DIR)}")
    return _joined(folder, path)


def _by_package(project: "Project", file: str, spelled: str) -> Iterator[str]:
    """A package of the workspace. Its entries often name built files, whose sources are tried too."""
    if spelled.startswith("#"):
        folders, inside = [f for f in ancestors(file) if f"{f}/package.json" in project.settings][:1], spelled
    else:
        name = "/".join(spelled.split("/")[: 2 if spelled.startswith("@") else 1])
        folders, inside = project.folders_by_name("package.json").get(name, []), "." + spelled[len(name) :]
    for folder in sorted(folders, key=lambda folder: -shared_folders(file, folder)):
        for target in (*_mapped(project.settings[f"{folder}/package.json"]["paths"], inside), f"src/{inside}", inside):
            yield _joined(folder, re.sub(r"^(?:\./)?(?:dist|lib|build|out)/(?:(?:esm|cjs|types)/)?", "src/", target))
            yield _joined(folder, target)


def _by_custom(file: str, spelled: str) -> Iterator[str]:
    """Vue's and SvelteKit's tools define these aliases in files that are code, or are not committed."""
    alias, _, rest = spelled.partition("/")
    for folder in ancestors(file) if alias in _CUSTOMARY else ():
        yield _joined(folder, f"{_CUSTOMARY[alias]}/{rest}")


def _mapped(paths: Mapping[str, Sequence[str]], spelled: str) -> Sequence[str]:
    """By the pattern that is the name itself, or else the one with the longest start before its star."""
    if spelled in paths:
        return paths[spelled]
    for start, star, end in sorted((pattern.partition("*") for pattern in paths), key=lambda found: -len(found[0])):
        if star and spelled.startswith(start) and spelled[len(start) :].endswith(end):
            return [
                target.replace("*", spelled[len(start) : len(spelled) - len(end)])
                for target in paths[start + star + end]
            ]
    return ()


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(f"{folder}/{path}")
