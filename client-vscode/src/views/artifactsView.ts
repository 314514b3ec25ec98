// The side bar's list of artifacts.
import * as vscode from "vscode";
import {
  formatScore,
  joinFacts,
  knownPhase,
  leadsWithBucket,
  packDetails,
  shownBucket,
  summarize,
  verdictIcon,
} from "../buckets";
import { registerImportOffer } from "../commands/importAdrs";
import type { Overview, Workspace } from "../overview";
import { joinLines } from "../plainText";
import { BUCKET_MEANINGS, type Bucket, type SideBarRow } from "../protocol";
import { GROUPINGS, type Group, type Grouping, groupRows, RETIRED, sortRows } from "./grouping";
import { coloredIcon, createTree, openCommand, perWorkspace, type TreeNode } from "./treeItems";

// VS Code copies every child of an open group to the window on each refresh, so long groups come in pages.
const PAGE_SIZE = 200;
const SHOW_MORE = "_forgeplan.showMoreArtifacts";
const GROUPING_KEY = "grouping";

export function registerArtifactsView(overview: Overview, memory: vscode.Memento): vscode.Disposable {
  const limits = new Map<string, number>();
  const grouping = () => memory.get<Grouping>(GROUPING_KEY, "bucket");
  const { view, refresh } = createTree("forgeplan.artifacts", () =>
    perWorkspace(overview.workspaces, groups),
  );

  function groups(workspace: Workspace): TreeNode[] {
    const nodes = groupRows(workspace.rows.values(), grouping()).map((group) => {
      const id = `${workspace.uri} ${grouping()} ${group.name}`;
      return { ...groupNode(group), id, children: () => page(group.rows, id) };
    });
    return workspace.error ? [errorNode(workspace, workspace.error), ...nodes] : nodes;
  }

  function page(rows: SideBarRow[], groupId: string): TreeNode[] {
    const limit = limits.get(groupId) ?? PAGE_SIZE;
    const nodes = sortRows(rows)
      .slice(0, limit)
      .map((row) => artifactNode(row, groupId));
    if (rows.length <= limit) return nodes;
    const more = {
      label: "Show more",
      description: `${(rows.length - limit).toLocaleString("en")} not shown`,
      iconPath: new vscode.ThemeIcon("ellipsis"),
      command: { command: SHOW_MORE, title: "Show more", arguments: [groupId, limit * 2] },
    };
    return [...nodes, more];
  }

  async function pickGrouping() {
    const items = GROUPINGS.map((value) => ({
      value,
      label: value.replace(/^./, (letter) => letter.toUpperCase()),
      description: value === grouping() ? "current" : undefined,
    }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: "Group artifacts by" });
    if (!picked) return;
    await memory.update(GROUPING_KEY, picked.value);
    refresh();
  }

  return vscode.Disposable.from(
    view,
    registerImportOffer(view),
    overview.onDidChange(() => {
      void vscode.commands.executeCommand(
        "setContext",
        "forgeplan.hasArtifacts",
        overview.workspaces.length > 0,
      );
      refresh();
    }),
    vscode.commands.registerCommand("forgeplan.ui.groupArtifacts", pickGrouping),
    vscode.commands.registerCommand(SHOW_MORE, (groupId: string, limit: number) => {
      limits.set(groupId, limit);
      refresh();
    }),
  );
}

function groupNode({ name, rows }: Group): TreeNode {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  return {
    label: name,
    description: rows.length.toLocaleString("en"),
    tooltip: Object.hasOwn(BUCKET_MEANINGS, name) ? BUCKET_MEANINGS[name as Bucket] : name,
    // A long expanded group would push the others out of view.
    collapsibleState: name === RETIRED || rows.length > 25 ? Collapsed : Expanded,
  };
}

function artifactNode(row: SideBarRow, groupId: string): TreeNode {
  const uri = vscode.Uri.parse(row.uri);
  const score = row.r_eff !== null && formatScore(row.r_eff);
  const verdictText = leadsWithBucket(row) ? joinFacts(score, knownPhase(row)) : summarize(row);
  const isCurrentPack = row.result && !row.retired;
  return {
    id: `${groupId} ${row.uri}`,
    label: row.id,
    // A narrow side bar cuts the end off. A pack's icon already shows its result.
    description: isCurrentPack
      ? joinFacts(row.checked && row.basis, row.title, verdictText)
      : joinFacts(verdictText, row.title),
    tooltip: joinLines(
      `${row.id}: ${row.title}`,
      summarize(row),
      joinFacts(packDetails(row) || row.kind, row.status, row.basis),
      row.meaning,
    ),
    accessibilityInformation: { label: `${row.id}, ${row.title}, ${joinFacts(summarize(row), row.basis)}` },
    iconPath: coloredIcon(verdictIcon(row), shownBucket(row)),
    contextValue: menuFlags(row),
    command: openCommand(uri),
    artifact: uri,
  };
}

/** For the `when` clauses of the row's menu. A pack counts even as a draft, so it can be superseded as one. */
function menuFlags({ can_advance, retired, status, kind }: SideBarRow): string {
  const flags = [
    can_advance && "canAdvance",
    !retired && "notRetired",
    !retired && kind !== "evidence" && "takesEvidence",
    !retired && status !== "active" && "canActivate",
    !retired && (status !== "draft" || kind === "evidence") && "canSupersede",
  ];
  return ["artifact", ...flags.filter(Boolean)].join(".");
}

function errorNode(workspace: Workspace, error: string): TreeNode {
  return {
    label: "No verdicts",
    description: error,
    tooltip: error,
    iconPath: new vscode.ThemeIcon("error", new vscode.ThemeColor("errorForeground")),
    command: openCommand(vscode.Uri.joinPath(vscode.Uri.parse(workspace.uri), "config.yaml")),
  };
}
