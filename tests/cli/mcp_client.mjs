// Reads {command, args, calls} from stdin, and prints the tools and each call's result.
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

const require = createRequire(new URL("../../client-vscode/", import.meta.url));
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const { command, args, calls } = await json(process.stdin);
const client = new Client({ name: "test", version: "0" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
try {
  // From here on, the client throws on a result that does not fit its tool's output schema.
  const { tools } = await client.listTools();
  const results = [];
  for (const call of calls) results.push(await client.callTool(call));
  console.log(JSON.stringify({ tools, results }));
} finally {
  await client.close();
}
