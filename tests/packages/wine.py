"""A fresh Wine prefix, and the test libraries for the Windows package's Python."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from packaging.requirements import Requirement
from targets import TARGETS
from wheels import unpack, wheels_for

from tests.support import REPO, require_tool

_TEST_LIBRARIES = ("pytest", "hypothesis", "sarif-pydantic")
_LIMIT_S = 1800  # only a test that hangs reaches it
_END = "<exit status>"


def add_test_libraries(site_packages, folder):
    """Adds the test libraries after the package's own, so that the package's are the ones tested."""
    for wheel in wheels_for(list(map(Requirement, _TEST_LIBRARIES)), TARGETS["win32-x64"]):
        unpack(wheel, folder)
    # Wine 8 aborts in CopyFile2, which only the tests use. Without it, shutil copies as elsewhere.
    plain_copying = "import _winapi; del _winapi.CopyFile2"
    (site_packages / "tests.pth").write_text(f"{os.path.relpath(folder, site_packages)}\n{plain_copying}\n")


@contextmanager
def windows(prefix):
    """Returns a function that runs a Windows program."""
    wine, compiler = require_tool("wine"), require_tool("x86_64-w64-mingw32-gcc")
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(prefix.parent),
        "LANG": "C.UTF-8",
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # No .NET, browser or debugger, and no mount manager, which slows every file access.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,mountmgr.sys=",
    }

    def run(*command, cwd=REPO):
        return _run_until_exit([wine, *command], cwd, environment)

    try:
        status, output = run("winecfg", "-v", "win10")
        assert status == 0, output
        library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
        source = Path(__file__).with_name("process_prng.c")
        subprocess.run([compiler, "-shared", "-o", library, source, "-ladvapi32"], check=True)
        yield run
    finally:
        subprocess.run([require_tool("wineserver"), "--kill"], env=environment)


def _run_until_exit(command, cwd, environment):
    """Returns the exit status and the output.

    The pipe may never close, because Wine keeps a child whose parent was killed while starting it. So this
    reads up to a marker. Python under Wine does not start if its output goes to a file.
    """
    shell = ["sh", "-c", f'timeout --foreground {_LIMIT_S} "$@"; echo "{_END}$?"', "sh", *command]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(shell, cwd=cwd, env=environment, errors="replace", **pipes) as process:
        process.stdin.close()
        output = ""
        for line in process.stdout:
            text, is_last, status = line.partition(_END)
            output += text
            if is_last:
                return int(status), output
    raise AssertionError(f"The shell ended without an exit status:\n{output}")
