export const MAX_ATTEMPTS = 3;

export async function retry(task: () => Promise<void>): Promise<void> {
  for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
    try {
      return await task();
    } catch (error) {
      console.warn(`attempt ${attempt} failed`, error);
    }
  }
  console.error("giving up");
}
