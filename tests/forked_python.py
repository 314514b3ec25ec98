"""Starts a server by forking a Python that has already imported it. Those imports take most of a start."""

import gc
import multiprocessing
import os
import runpy
import sys

from tests.editor_client import start_process

_PRELOADED = ["__main__", __name__, "forgeplan_lsp.lsp.server", "forgeplan_lsp.cli.main", "pydantic.main"]


def start_forked(command, cwd, env):
    is_plain_python = command[0] == sys.executable and len(command) == 3
    return (_ForkedPython if is_plain_python else start_process)(command, cwd, env)


class _ForkedPython:
    """Has the parts of `subprocess.Popen` that the test client uses."""

    def __init__(self, command, cwd, env):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
        (their_input, our_input), *outputs = (context.Pipe(duplex=False) for _ in range(3))
        theirs = [their_input, *(writer for _, writer in outputs)]
        arguments = (*command[1:], str(cwd), dict(env or os.environ), theirs)
        self._process = context.Process(target=_run, args=arguments, daemon=True)
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.stdin = os.fdopen(os.dup(our_input.fileno()), "wb")
        self.stdout, self.stderr = (reader for reader, _ in outputs)
        for end in (our_input, *theirs):
            end.close()

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self._process.exitcode is not None, "The server is still running"
        return self._process.exitcode


def _run(option, program, cwd, environment, streams):
    gc.freeze()
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdout, sys.stderr = (os.fdopen(number, "w", buffering=1, closefd=False) for number in (1, 2))
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = [option]
    if option == "-m":
        runpy.run_module(program, run_name="__main__")
    else:
        exec(program, {"__name__": "__main__"})
