import type { PageRequest } from "../src/panels/pages";

const api = acquireVsCodeApi();

export function send(request: PageRequest): void {
  api.postMessage(request);
}
