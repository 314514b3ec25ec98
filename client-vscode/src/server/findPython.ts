// Looks for a Python that can run the bundled wheels, in the order given in docs/vscode.md.
import { errorText } from "../plainText";
import { findOnPath, isInside, resolveSetting, run } from "./executables";

export interface Python {
  /** The interpreter itself, behind any shim, launcher or virtual environment. */
  executable: string;
  version: string;
}

export interface PythonSearch {
  setting: string;
  askPythonExtension(): Promise<string | undefined>;
  searchPath: string;
  workspaceFolders: string[];
  /** What the bundled wheels were built for. */
  supported: { pythons: string[]; machine: string };
  cwd: string;
  log(line: string): void;
}

export class PythonNotFound extends Error {}

const PROBE_TIMEOUT_MS = 5000;
// Valid in every Python 3, so that an old one reports its version instead of a syntax error.
const PROBE = `
import json, sys, sysconfig
print(json.dumps({
    "executable": getattr(sys, "_base_executable", sys.executable),
    "version": "%d.%d" % sys.version_info[:2],
    "standard": sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED"),
    "platform": sysconfig.get_platform(),
}))`;

export async function findPython(search: PythonSearch): Promise<Python> {
  const { pythons } = search.supported;
  const needed = `Forgeplan needs Python ${pythons[0]} to ${pythons.at(-1)}`;

  if (search.setting) {
    // An explicit choice is never passed over in silence.
    search.log(`Trying the setting forgeplan.server.python: ${search.setting}`);
    try {
      const file = await resolveSetting(search.setting, search.searchPath, search.workspaceFolders);
      return await probe(file, [], search);
    } catch (error) {
      throw new PythonNotFound(
        `${needed}, but the setting forgeplan.server.python names ${search.setting} (${errorText(error)}). ` +
          "Correct the setting, or clear it to have a Python found.",
      );
    }
  }
  search.log("The setting forgeplan.server.python is empty");

  const tried = ["the setting forgeplan.server.python (empty)"];
  for (const [source, candidates] of sources(search)) {
    const refusals = [];
    for (const [file = "", ...args] of await candidates()) {
      search.log(`Trying ${source}: ${[file, ...args].join(" ")}`);
      try {
        if (isInside(file, search.workspaceFolders)) throw new Error("inside the workspace, so never run");
        return await probe(file, args, search);
      } catch (error) {
        search.log(`  Not usable: ${errorText(error)}`);
        refusals.push(`${[file, ...args].join(" ")}: ${errorText(error)}`);
      }
    }
    if (refusals.length === 0) search.log(`No Python from ${source}`);
    const more = refusals.length > 2 ? [`${refusals.length - 2} more in the log`] : [];
    tried.push(`${source} (${[...refusals.slice(0, 2), ...more].join("; ") || "none"})`);
  }
  throw new PythonNotFound(
    `${needed} and found none. Install Python, or name one in the settings. Tried ${tried.join(", ")}.`,
  );
}

/** Each source yields command lines, and is asked only if those before it had no usable Python. */
function sources(search: PythonSearch): [string, () => Promise<string[][]>][] {
  const newestFirst = search.supported.pythons.toReversed();
  const fromExtension = async () => {
    const file = await search.askPythonExtension();
    return file ? [[file]] : [];
  };
  const fromPath = async () => {
    const names = ["python3", "python", ...newestFirst.map((version) => `python${version}`)];
    const found = await Promise.all(names.map((name) => findOnPath(name, search.searchPath)));
    return found.flat().map((file) => [file]);
  };
  const fromLauncher = async () =>
    (await findOnPath("py", search.searchPath)).flatMap((py) =>
      newestFirst.map((version) => [py, `-${version}`]),
    );

  const all: ReturnType<typeof sources> = [
    ["the Python extension", fromExtension],
    ["PATH", fromPath],
  ];
  if (process.platform === "win32") all.push(["the py launcher", fromLauncher]);
  return all;
}

async function probe(file: string, args: string[], search: PythonSearch): Promise<Python> {
  const output = await run(file, [...args, "-I", "-c", PROBE], {
    cwd: search.cwd,
    timeout: PROBE_TIMEOUT_MS,
  });
  const report = output.match(/^\{"executable.*$/m)?.[0];
  if (!report) throw new Error("not a Python");
  const { executable, version, standard, platform } = JSON.parse(report);
  if (!search.supported.pythons.includes(version)) throw new Error(`Python ${version}`);
  if (!standard) throw new Error("not a standard CPython build");
  if (!platform.endsWith(search.supported.machine) && !platform.includes("universal")) {
    throw new Error(`built for ${platform}, not ${search.supported.machine}`);
  }
  search.log(`Using Python ${version} at ${executable}`);
  return { executable, version };
}
