"""A fixture for each real host. hosts/drivers.py says how to use them."""

import os
from pathlib import Path

import pytest
from hosts.drivers import ClaudeCode, Codex, Copilot, Gemini, OpenCode
from hosts.namespace import unshare_command
from support import commit, git

FILES = {
    "README.md": "# Shop\n\nIt prices orders.\n",
    "shop/prices.py": "def tax(net):\n    return net // 5\n\n\ndef total(net):\n    return net + tax(net)\n",
}


@pytest.fixture
def new_host(project, tmp_path):
    """Sets up a host in a small git project. The hosts of one test share the project, the home and the PATH."""
    git("init", "-q", "-b", "main")
    commit("Price orders", FILES)

    def new(driver, name):
        stop = pytest.fail if os.environ.get("CI") and driver in (ClaudeCode, Codex) else pytest.skip
        folder = os.environ.get("TEST_HOSTS_FOLDER")
        if not folder or not Path(folder, "node_modules", ".bin", driver.program).exists():
            stop(f'no {name}; run: eval "$(scripts/hosts FOLDER {name})"')
        try:
            unshare_command()
        except OSError as error:
            stop(f"cannot make a network namespace: {error}")
        return driver(Path(folder), tmp_path, project)

    return new


@pytest.fixture
def claude_code(new_host):
    return new_host(ClaudeCode, "claude-code")


@pytest.fixture
def codex(new_host):
    return new_host(Codex, "codex")


@pytest.fixture
def gemini(new_host):
    return new_host(Gemini, "gemini")


@pytest.fixture
def copilot(new_host):
    return new_host(Copilot, "copilot")


@pytest.fixture
def opencode(new_host):
    return new_host(OpenCode, "opencode")
