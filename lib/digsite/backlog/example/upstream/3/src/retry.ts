import { setTimeout as sleep } from "node:timers/promises";

export const MAX_ATTEMPTS = 5;

export async function retry(task: () => Promise<void>): Promise<void> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    try {
      return await task();
    } catch (error) {
      console.warn(`attempt ${attempt} failed`, error);
      await sleep(100 * 2 ** attempt);
    }
  }
  console.error("giving up");
}
