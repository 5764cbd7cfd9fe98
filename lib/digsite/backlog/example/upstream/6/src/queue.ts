import { deliver, type Webhook } from "./deliver.js";
import { retry } from "./retry.js";

export class Queue {
  private pending: Promise<void> = Promise.resolve();
  private closed = false;

  constructor(private secret: string) {}

  push(hook: Webhook): void {
    if (this.closed) throw new Error("the queue is closed");
    this.pending = this.pending.then(() => retry(() => deliver(hook, this.secret)));
  }

  drain(): Promise<void> {
    return this.pending;
  }

  async close(): Promise<void> {
    this.closed = true;
    void this.drain();
  }
}
