// Hover and Go to Definition for ids in source files. The server is sent one word, on demand, and no file.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Hover, Location } from "vscode-languageclient/node";
import { isServed } from "../documents";
import type { Server } from "../server/server";

const HYPHENATED_WORD = /[A-Za-z\d]+(?:-[A-Za-z\d]+)+@?/;
// VS Code shows no hover until every provider has answered, so a busy server must not hold up the others.
const TIMEOUT_MS = 1000;

interface Cited {
  hover: Hover;
  definitions: Location[];
}

export function registerCitations(server: Server): vscode.Disposable {
  async function citedAt(document: vscode.TextDocument, position: vscode.Position) {
    if (!isWatchedSource(server, document.uri)) return undefined;
    const word = document.getWordRangeAtPosition(position, HYPHENATED_WORD);
    if (!word) return undefined;
    const client = await server.client();
    const request = client.sendRequest<Cited | null>("forgeplan/cited", {
      uri: document.uri.toString(),
      text: document.getText(word),
      character: position.character - word.start.character,
    });
    const cited = await Promise.race([request, sleep(TIMEOUT_MS, null)]);
    return cited && { ...cited, word, convert: client.protocol2CodeConverter };
  }

  const everyFile = { scheme: "file" };
  return vscode.Disposable.from(
    vscode.languages.registerHoverProvider(everyFile, {
      async provideHover(document, position) {
        const cited = await citedAt(document, position);
        return cited && new vscode.Hover(cited.convert.asHover(cited.hover).contents, cited.word);
      },
    }),
    vscode.languages.registerDefinitionProvider(everyFile, {
      async provideDefinition(document, position) {
        const cited = await citedAt(document, position);
        const locations = cited?.definitions.map((definition) => cited.convert.asLocation(definition));
        return locations?.map(({ uri, range }) => ({
          originSelectionRange: cited?.word,
          targetUri: uri,
          targetRange: range,
        }));
      },
    }),
  );
}

export const SETTING = "forgeplan.code.enabled";

/** Whether the document is a source file in which to show decisions. */
export function isWatchedSource(server: Server, uri: vscode.Uri): boolean {
  const isEnabled = vscode.workspace.getConfiguration().get(SETTING, true);
  return isEnabled && server.state.name === "running" && uri.scheme === "file" && !isServed(uri);
}
