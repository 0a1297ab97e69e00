"""Set up an environment in .venv, and run something in it.

python3 dev.py demo         the demonstration
python3 dev.py test [...]   the tests; further arguments go to pytest
python3 dev.py lint         ruff, mypy and import-linter
python3 dev.py wheel        build a wheel, install it in a clean environment, and run it there
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# The dependency groups that each task needs, and the modules that it runs.
TASKS = {
    "demo": ([], [["caseframe", "demo"]]),
    "test": (["test"], [["pytest"]]),
    "lint": (["lint"], [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]]),
}


def run(program: str, *arguments: str) -> None:
    """A module, or a script of the environment if its name has a hyphen."""
    start = [PYTHON.with_name(program)] if "-" in program else [PYTHON, "-m", program]
    if status := subprocess.run([*start, *arguments], cwd=ROOT, check=False).returncode:
        sys.exit(status)


def install(task: str, groups: list[str]) -> None:
    import tomllib  # Here, so that an old Python gets as far as the message.

    project, stamp = (ROOT / "pyproject.toml").read_text(encoding="utf-8"), ENVIRONMENT / f"installed-for-{task}"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == project:
        return
    print(f"Installing caseframe in {ENVIRONMENT}.", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed-for-*")):
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    packages = [package for group in groups for package in tomllib.loads(project)["dependency-groups"][group]]
    run("pip", "install", "--quiet", "--disable-pip-version-check", "--editable", ".", *packages)
    stamp.write_text(project, encoding="utf-8")


def check_wheel() -> None:
    """Outside the checkout, so that nothing but the wheel can supply the package and its data."""
    with tempfile.TemporaryDirectory() as scratch:
        venv.create(clean := Path(scratch, "environment"), with_pip=True, symlinks=os.name != "nt")
        python, pip = clean / PYTHON.relative_to(ENVIRONMENT), ["pip", "--quiet", "--disable-pip-version-check"]

        def there(*arguments: object) -> None:
            subprocess.run([python, "-m", *map(str, arguments)], cwd=scratch, check=True)

        there(*pip, "wheel", "--no-deps", ROOT)
        there(*pip, "install", "--no-compile", *Path(scratch).glob("*.whl"))
        there("caseframe", "demo")
        there("caseframe", "learn", next(clean.rglob("caseframe/data/sample.conllu")), "-o", "model")
        print(f"The wheel works: its report has {Path(scratch, 'model', 'report.html').stat().st_size:,} bytes.")


def main() -> None:
    if sys.version_info < (3, 15):  # noqa: UP036
        sys.exit("caseframe needs Python 3.15 or later.")
    task, *extra = sys.argv[1:] or [""]
    if task == "wheel":
        check_wheel()
        return
    if task not in TASKS:
        sys.exit(__doc__)
    groups, commands = TASKS[task]
    install(task, groups)
    for command in commands:
        run(*command, *extra)


if __name__ == "__main__":
    main()
