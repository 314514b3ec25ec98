// A .forgeplan folder, or a folder in it, may be a symlink. The server names files through the link,
// while the user may open them by their real path.
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";

export class LinkedFolders {
  /** For each .forgeplan folder: itself and the links in it, each with where it really is. */
  private readonly byRoot = new Map<string, { folder: string; real: string }[]>();

  learn(root: string): void {
    const folders = [...linksIn(root), root];
    this.byRoot.set(
      root,
      folders.map((folder) => ({ folder, real: realPath(folder) })),
    );
  }

  forget(root: string): void {
    this.byRoot.delete(root);
  }

  /** Returns the path that the server uses for a file. A path outside every workspace is unchanged. */
  throughLink(file: string): string {
    if ([...this.byRoot.keys()].some((root) => isWithin(file, root))) return file;
    // Resolve the folder, because the file itself may have been deleted.
    const realFile = join(realPath(dirname(file)), basename(file));
    const holder = [...this.byRoot.values()].flat().find(({ real }) => isWithin(realFile, real));
    return holder ? holder.folder + realFile.slice(holder.real.length) : file;
  }
}

function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

function linksIn(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}

function realPath(path: string): string {
  try {
    // VS Code spells a drive letter in lower case.
    return realpathSync(path).replace(/^[A-Z]:/, (drive) => drive.toLowerCase());
  } catch {
    return path;
  }
}
