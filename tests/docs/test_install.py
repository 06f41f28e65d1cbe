"""simcc installed outside the checkout. The dependencies are this environment's, so nothing is downloaded."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check")
OFFLINE = ("--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
# Root ignores file permissions unless it drops this capability.
UNPRIVILEGED_PREFIX = ("setpriv", "--bounding-set=-dac_override") if os.name == "posix" and os.geteuid() == 0 else ()


def run_command(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def build_wheel(directory):
    run_command(*PIP, "wheel", *OFFLINE, "--wheel-dir", directory, ROOT)
    return next(directory.glob("simcc-*.whl"))


def create_git_repository(directory):
    shutil.copytree(ROOT / "simcc", directory / "simcc")
    for file in filter(Path.is_file, ROOT.iterdir()):
        if file.name != ".git":
            shutil.copy(file, directory)
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        run_command("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments, cwd=directory)
    return f"git+{directory.as_uri()}"


def list_package_files(directory):
    files = filter(Path.is_file, (directory / "simcc").rglob("*"))
    return {file.relative_to(directory) for file in files if "__pycache__" not in file.parts}


@pytest.mark.skipif(os.name != "posix", reason="uses chmod")
@pytest.mark.parametrize(
    ("source", "section"), [(build_wheel, "kills"), (create_git_repository, "duels")]
)  # only kills compiles a kernel
@pytest.mark.slow
def test_a_read_only_install_writes_a_report(source, section, tmp_path):
    install_directory, home_directory, working_directory = (tmp_path / name for name in ("installed", "home", "work"))
    run_command(*PIP, "install", *OFFLINE, "--no-compile", "--target", install_directory, source(tmp_path / "source"))
    assert list_package_files(install_directory) == list_package_files(ROOT)
    home_directory.mkdir()
    working_directory.mkdir()
    process_options = {
        "cwd": working_directory,
        "env": {"PATH": os.environ["PATH"], "HOME": home_directory, "PYTHONPATH": install_directory},
    }
    run_command("chmod", "-R", "a-w", install_directory, home_directory)
    try:
        probe_program = "import os, simcc; print(simcc.__path__[0], os.access(simcc.__path__[0], os.W_OK))"
        assert (
            run_command(*UNPRIVILEGED_PREFIX, sys.executable, "-c", probe_program, **process_options)
            == f"{install_directory / 'simcc'} False\n"
        )
        output = run_command(
            *UNPRIVILEGED_PREFIX,
            install_directory / "bin" / "simcc",
            "report",
            "--quick",
            "--only",
            section,
            **process_options,
        )
    finally:
        run_command("chmod", "-R", "u+w", install_directory, home_directory)
    assert "Tiger I" in output
    assert "Tiger I" in (working_directory / "results" / "report.html").read_text(encoding="utf-8")
