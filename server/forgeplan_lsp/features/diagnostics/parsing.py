"""Problems that prevent reading all or part of a file. The parsers define these codes and their fixes."""

from collections.abc import Iterable

from forgeplan_lsp.engine import file_roles
from forgeplan_lsp.engine.diagnostic_family import Context, Family
from forgeplan_lsp.engine.rules import config
from forgeplan_lsp.engine.syntax import frontmatter
from forgeplan_lsp.engine.syntax.artifact import Artifact
from forgeplan_lsp.engine.syntax.records import File, Problem


def _of_other_file(_context: Context, file: File) -> Iterable[Problem]:
    # An error in a state file is shown on its artifact instead.
    return (
        () if isinstance(file, Artifact) or file_roles.classify_file(file.path) == "state" else file.problems
    )


FILES = Family((*file_roles.CODES, *config.CODES), File, _of_other_file, while_closed=True)
FRONTMATTER = Family(frontmatter.CODES, Artifact, lambda _, artifact: artifact.problems)
