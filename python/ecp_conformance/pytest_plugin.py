"""The pytest fixture `ecp_conformance`."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Callable

import pytest

from ecp_conformance.launcher import command_line, environment


@pytest.fixture(scope="session")
def ecp_conformance(tmp_path_factory: pytest.TempPathFactory) -> Callable[..., dict[str, Any]]:
    """Runs ecp-conformance and returns its report. Fails the test unless the exit code is 0.

    Keywords are the command's long options, as in `ecp_conformance(target="…", max_steps=20)`.
    Other arguments come before them, as in `ecp_conformance("fuzz", target="…")`.
    """

    def run(*words: str | Path, **options: object) -> dict[str, Any]:
        __tracebackhide__ = True
        folder = tmp_path_factory.mktemp("ecp-conformance")
        options["out"] = options.get("out") or folder
        options["json_out"] = options.get("json_out") or folder / "result.json"
        arguments = [str(word) for word in words]
        for name, value in options.items():
            arguments += to_flags(name, value)

        exit_code, output = run_program(arguments)
        if exit_code != 0:
            pytest.fail(f"ecp-conformance exited with {exit_code}\n{output}", pytrace=False)
        print(output)
        report: dict[str, Any] = json.loads(Path(str(options["json_out"])).read_bytes())
        return report

    return run


def to_flags(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None or value is False:
        return []
    if value is True:
        return [flag]
    if isinstance(value, Mapping):
        separator = ": " if name == "header" else "="
        return [f"{flag}={key}{separator}{each}" for key, each in value.items()]
    if isinstance(value, (list, tuple)):
        return [f"{flag}={each}" for each in value]
    return [f"{flag}={value}"]


def run_program(arguments: list[str]) -> tuple[int, str]:
    program = subprocess.Popen(
        command_line(arguments),
        env=environment(os.environ),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    try:
        output, _ = program.communicate()
    except BaseException:
        # At Ctrl-C or a test's time limit, subprocess.run would kill the program and leave its
        # target running.
        program.terminate()
        program.communicate()
        raise
    return program.returncode, output
