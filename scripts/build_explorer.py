"""The wheel's build hook: builds `web/` into the package. Without Node.js the wheel is made all the same."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUILT = "src/loregraph/surfaces/explorer/built"


class Explorer(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        if not (npm := shutil.which("npm")):
            self.app.display_warning("Node.js was not found, so the explorer is left out")
            return
        shutil.rmtree(root / BUILT, ignore_errors=True)  # one from older sources must not be shipped
        with tempfile.TemporaryDirectory() as scratch:  # a contributor's own node_modules stay as they are
            web = shutil.copytree(root / "web", Path(scratch, "web"), ignore=shutil.ignore_patterns("node_modules"))
            try:
                for step in (
                    ["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"],
                    ["run", "build", "--", "--outDir", "dist"],
                ):
                    subprocess.run([npm, *step], cwd=web, check=True, timeout=600)
            except (OSError, subprocess.SubprocessError) as error:
                self.app.display_warning(f"the explorer could not be built, and is left out: {error}")
                return
            shutil.copytree(web / "dist", root / BUILT)
