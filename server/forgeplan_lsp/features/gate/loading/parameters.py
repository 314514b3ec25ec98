"""The options that give test reports to the gate."""

import os

from forgeplan_lsp.operations.parameters import Parameters, parameter


class JunitParameters(Parameters):
    junit: list[str] = parameter(
        "With --since: a JUnit XML report for the test checks. Can be repeated.",
        default=[],
        metavar="PATH_OR_GLOB",
        read=os.path.abspath,
    )
    partial: bool = parameter(
        "The reports cover only some tests: a missing test is unknown, and does not fail.", default=False
    )
