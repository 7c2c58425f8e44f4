export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Settles as `work` does, or as `onTimeout` does once the time is up. */
export function withTimeout<T>(ms: number, work: Promise<T>, onTimeout: () => T): Promise<T> {
  let timer: ReturnType<typeof setTimeout>;
  const timeout = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  }).then(onTimeout);
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}

/** Calls `check` until its result is truthy or the time is up, and gives the last result. */
export async function poll<T>(ms: number, check: () => T | Promise<T>): Promise<T> {
  const end = Date.now() + ms;
  for (let delay = 10; ; delay = Math.min(delay * 1.5, 100)) {
    const result = await check();
    if (result || Date.now() >= end) return result;
    await sleep(delay);
  }
}

/** As `Promise.all`, but it waits for each, and of several failures throws the first in the list. */
export async function allInOrder<T extends unknown[]>(
  ...work: { [Index in keyof T]: Promise<T[Index]> }
): Promise<T> {
  const results = [];
  for (const outcome of await Promise.allSettled(work)) {
    if (outcome.status === "rejected") throw outcome.reason;
    results.push(outcome.value);
  }
  return results as T;
}
