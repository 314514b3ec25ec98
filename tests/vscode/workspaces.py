"""Small changes to a workspace on disk."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.workspaces import cli


def write_artifact(project: Path, folder: str, artifact_id: str, body: str = "", **fields: object) -> Path:
    frontmatter = {"title": f"About {artifact_id}", "status": "active"} | fields
    lines = [f"id: {artifact_id}", *(f"{key}: {json.dumps(value)}" for key, value in frontmatter.items())]
    file = project / ".forgeplan" / folder / f"{artifact_id}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(["---", *lines, "---", "", f"# {artifact_id}", "", body]), encoding="utf-8")
    return file


def write_evidence(
    project: Path, artifact_id: str, informs: str, verdict: str = "supports", **fields: object
) -> Path:
    body = f"verdict: {verdict}\ncongruence_level: 3\nevidence_type: test\n"
    links = [{"target": informs, "relation": "informs"}]
    return write_artifact(project, "evidence", artifact_id, body, links=links, **fields)


def artifact_file(project: Path, artifact_id: str) -> Path:
    return next(project.glob(f".forgeplan/*/{artifact_id}*.md"))


def phase_state(project: Path, artifact_id: str) -> str:
    file = project / ".forgeplan" / "state" / f"{artifact_id}.yaml"
    return file.read_text(encoding="utf-8") if file.exists() else ""


def run_cli(project, *arguments):
    """In a thread, because Playwright already runs an event loop in this one."""
    with ThreadPoolExecutor() as pool:
        return pool.submit(cli, project, *arguments).result()
