/** Keeps a view current while the user types or moves. */

import { isOvertaken } from "./client";

const pauseMilliseconds = 150;

/** Runs `work` once the calls to `request` pause. Runs never overlap, and the last request is never lost. */
export class Refresher {
  private timer?: NodeJS.Timeout;
  private isRunning = false;
  private isDisposed = false;

  constructor(
    private readonly work: () => Promise<unknown>,
    private readonly onError: (message: string) => void,
  ) {}

  request(): void {
    clearTimeout(this.timer);
    if (!this.isDisposed) this.timer = setTimeout(() => void this.run(), pauseMilliseconds);
  }

  dispose(): void {
    this.isDisposed = true;
    clearTimeout(this.timer);
  }

  private async run(): Promise<void> {
    if (this.isRunning) {
      this.request();
      return;
    }
    this.isRunning = true;
    try {
      await this.work();
    } catch (error) {
      if (isOvertaken(error)) this.request();
      else if (!this.isDisposed) this.onError(error instanceof Error ? error.message : String(error));
    } finally {
      this.isRunning = false;
    }
  }
}
