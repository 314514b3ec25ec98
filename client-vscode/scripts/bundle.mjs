// Bundles the extension and its webview, with the licences of the libraries they contain.
// Usage: node scripts/bundle.mjs [output folder]
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "dist";
const shared = { bundle: true, minify: true, metafile: true, logLevel: "warning", outdir };

const results = await Promise.all([
  build({
    ...shared,
    entryPoints: { extension: "src/extension.ts" },
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({
    ...shared,
    entryPoints: { webview: "webview/main.tsx", styles: "webview/styles.css" },
    target: "chrome122",
    loader: { ".ttf": "file" },
  }),
]);

const inputs = results.flatMap((result) => Object.keys(result.metafile.inputs));
const libraries = new Set(
  inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const notices = [...libraries].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^licen[cs]e/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8"));
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
});
writeFileSync(join(outdir, "third-party-notices.txt"), notices.join(`\n${"-".repeat(80)}\n`));
