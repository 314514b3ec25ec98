// Finds a program, never searching the workspace.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import which from "which";

/** The programs called `name` on `searchPath`. Relative entries would resolve in the current folder. */
async function findOnPath(name: string, searchPath: string): Promise<string[]> {
  const folders = searchPath
    .split(path.delimiter)
    .map((entry) => entry.replace(/^"(.*)"$/, "$1"))
    .filter((entry) => path.isAbsolute(entry));
  // Given a bare name, `which` would try the current folder first on Windows.
  const found = await Promise.all(
    [...new Set(folders)].map((folder) => which(path.join(folder, name), { nothrow: true, pathExt: ".EXE" })),
  );
  return found.filter((file) => file !== null);
}

/** The program that a user's setting names: an absolute path, one under `~`, or a command on PATH. */
export async function resolveSetting(value: string, searchPath: string, workspaceFolders: string[]) {
  const expanded = value.replace(/^~(?=[\\/])/, () => homedir());
  if (path.isAbsolute(expanded)) return expanded;
  if (/[\\/]/.test(expanded)) throw new Error("that is a relative path. Use an absolute path");
  const found = (await findOnPath(expanded, searchPath)).find((file) => !isInside(file, workspaceFolders));
  if (!found) throw new Error("that command was not found on PATH. Open folders are not searched");
  return found;
}

/** A virtual environment's Python links to the outside but loads code from beside the link, so both count. */
function isInside(file: string, folders: string[]): boolean {
  const spellings = [file, realPath(file), path.join(realPath(path.dirname(file)), path.basename(file))];
  return folders
    .flatMap((folder) => [folder, realPath(folder)])
    .some((folder) =>
      spellings.some((spelling) => {
        const relative = path.relative(folder, spelling);
        return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
      }),
    );
}

function realPath(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    return file;
  }
}
