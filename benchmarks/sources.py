"""The files of other projects, from a git clone or a package registry, unpacked once into a work folder."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

NPM_PACKAGES = ("axios", "fastify", "undici")
# pip cannot download these as source without compiling them. A wheel has the code and its tests, but no manual.
WHEELS = {"scikit-learn-0.20.0": "3.7", "scikit-learn-1.2.0": "3.8"}  # and the Python that it was built for


@dataclass(frozen=True)
class Sources:
    """`repositories` holds git clones as OWNER/NAME."""

    work: Path
    repositories: Path

    def has_clone(self, repository: str) -> bool:
        return (self.repositories / repository).exists()

    def commit_time(self, repository: str, commit: str) -> int:
        return int(self.git(repository, "show", "--no-patch", "--format=%ct", commit))

    def checkout(self, repository: str, commit: str) -> Path:
        """A folder that holds the repository at a commit."""
        folder = self.work / "checkouts" / f"{Path(repository).name}-{commit[:8]}"
        if not (folder / ".git" / "index").exists():
            self.switch(repository, commit, folder)
        return folder

    def switch(self, repository: str, commit: str, folder: Path) -> None:
        """Checks out a commit. The folder borrows the clone's objects, and has no ref that leads to a later commit."""
        objects = self.git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        (folder / ".git" / "objects" / "info" / "alternates").write_text(objects, encoding="utf-8")
        pictures = ["sparse-checkout", "set", "--no-cone", "/*", "!*.gif", "!*.mp4"]  # which a partial clone may lack
        for arguments in (pictures, ["checkout", "--quiet", "--force", "--detach", commit]):
            subprocess.run(["git", "-C", folder, *arguments], check=True)

    def release(self, release: str) -> Path:
        """The unpacked package of PyPI or npm that is called `name-version`."""
        folder = self.work / "sources" / release
        if not folder.exists():
            _unpack(self._download(release), folder)
        return folder

    def _download(self, release: str) -> Path:
        folder = self.work / "downloads" / release
        folder.mkdir(parents=True, exist_ok=True)
        if not any(folder.iterdir()):
            subprocess.run(_download_command(release), cwd=folder, check=True, stdout=subprocess.DEVNULL)
        return next(folder.iterdir())

    def git(self, repository: str, *arguments: str) -> str:
        if not self.has_clone(repository):
            sys.exit(f"no clone of {repository}: put one at {self.repositories / repository}")
        command = ["git", "-C", str(self.repositories / repository), *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, errors="replace").stdout


def _download_command(release: str) -> list[str]:
    name, _, version = release.rpartition("-")
    if name in NPM_PACKAGES:
        return ["npm", "pack", f"{name}@{version}"]
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", f"{name}=={version}"]
    if release in WHEELS:
        platforms = ["--platform=manylinux1_x86_64", "--platform=manylinux2014_x86_64"]
        return [*pip, "--only-binary=:all:", f"--python-version={WHEELS[release]}", *platforms]
    return [*pip, f"--no-binary={name}"]


def _unpack(archive: Path, folder: Path) -> None:
    """Makes `folder` of a wheel, or of a tar file's one top folder, whole or not at all. Links are left out."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        if archive.suffix == ".whl":
            shutil.unpack_archive(archive, Path(scratch, "files"), "zip")
        else:
            with tarfile.open(archive) as files:
                files.extractall(scratch, [member for member in files if member.isfile()], filter="data")
        (top,) = Path(scratch).iterdir()
        top.rename(folder)
