// Turns the server's JSON Schema and constants, on standard input, into src/protocol.generated.ts.
// With --check it writes nothing, and fails if that file is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import { json } from "node:stream/consumers";
import { compile } from "json-schema-to-typescript";

const target = new URL("../src/protocol.generated.ts", import.meta.url);
const { schema, constants } = await json(process.stdin);

// A property's title would become a type of its own.
for (const record of [schema, ...Object.values(schema.$defs)]) {
  for (const property of Object.values(record.properties ?? {})) delete property.title;
}

let source = await compile(schema, "Protocol", {
  additionalProperties: false,
  bannerComment: "// Generated from the server's result types by `make generate`. Do not edit.",
  style: { printWidth: 110 },
});
for (const [name, value] of Object.entries(constants)) {
  source += `export const ${name} = ${JSON.stringify(value, null, 2)};\n`;
}

if (!process.argv.includes("--check")) {
  writeFileSync(target, source);
} else if (readFileSync(target, "utf8") !== source) {
  console.error("src/protocol.generated.ts is out of date. Run `make generate`.");
  process.exitCode = 1;
}
