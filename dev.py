"""Set up an environment in .venv, and run something in it.

python3 dev.py demo         the demonstration
python3 dev.py test [...]   the tests; further arguments go to pytest
python3 dev.py lint         ruff and mypy
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The dependency groups that each task needs, and the modules that it runs.
TASKS = {
    "demo": ([], [["caseframe", "demo"]]),
    "test": (["test"], [["pytest"]]),
    "lint": (["lint"], [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"]]),
}


def run(*arguments: str) -> None:
    if status := subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install(task: str, groups: list[str]) -> None:
    import tomllib

    project, stamp = (ROOT / "pyproject.toml").read_text(encoding="utf-8"), ENVIRONMENT / f"installed-for-{task}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == project:
        return
    print(f"Installing caseframe in {ENVIRONMENT}.", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed-for-*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    packages = [package for group in groups for package in tomllib.loads(project)["dependency-groups"][group]]
    run("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".", *packages)
    stamp.write_text(project, encoding="utf-8")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("caseframe needs Python 3.11 or later.")
    task, *extra = sys.argv[1:] or [""]
    if task not in TASKS:
        sys.exit(__doc__)
    groups, commands = TASKS[task]
    install(task, groups)
    for command in commands:
        run(*command, *extra)


if __name__ == "__main__":
    main()
