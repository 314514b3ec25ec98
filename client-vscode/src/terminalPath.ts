/**
 * When to add a folder to a terminal's PATH: at the start, and again after a profile that may reset PATH.
 * VS Code's bash script does the second with `echo -e`, which reads a backslash as an escape, and by then
 * Git Bash separates its PATH with colons. So a Windows path is added only at the start.
 */
export function whenToAddToPath(folder: string) {
  return { applyAtProcessCreation: true, applyAtShellIntegration: !folder.includes("\\") };
}
