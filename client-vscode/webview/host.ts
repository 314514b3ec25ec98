import type { PageAddress, PageRequest } from "../src/panels/pages";

const api = acquireVsCodeApi();

export function remember(address: PageAddress): void {
  api.setState(address);
}

export function send(request: PageRequest): void {
  api.postMessage(request);
}
