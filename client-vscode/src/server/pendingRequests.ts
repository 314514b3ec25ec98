// When a server ignores `shutdown`, the client library leaves its requests unsettled for ever.
import { ErrorCodes, ResponseError } from "vscode-languageclient/node";

/** Uses the error code that the client library treats as an empty response, so it is not reported. */
export class ServerGone extends ResponseError {
  constructor() {
    super(ErrorCodes.PendingResponseRejected, "The Forgeplan server stopped before it answered.");
    Object.setPrototypeOf(this, ServerGone.prototype); // ResponseError's constructor resets it
  }
}

export class PendingRequests {
  private readonly rejections = new Set<(error: Error) => void>();

  /** Settles as `request` does, or with `ServerGone` if the server goes first. */
  track<Result>(request: Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.rejections.add(reject);
      request
        .then(resolve, (error) => reject(lostConnection(error) ? new ServerGone() : error))
        .finally(() => this.rejections.delete(reject));
    });
  }

  abandon(): void {
    for (const reject of this.rejections) reject(new ServerGone());
    this.rejections.clear();
  }
}

function lostConnection(error: unknown): boolean {
  const codes: number[] = [ErrorCodes.PendingResponseRejected, ErrorCodes.MessageWriteError];
  return error instanceof ResponseError && codes.includes(error.code);
}
