export function sleep(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Settles as `work` does, or as `late` does once the time is up. */
export function withTimeout<T>(milliseconds: number, work: Promise<T>, late: () => T): Promise<T> {
  let timer: ReturnType<typeof setTimeout>;
  const overdue = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  }).then(late);
  return Promise.race([work, overdue]).finally(() => clearTimeout(timer));
}

/** Asks until the answer is truthy or the time is up, and gives the last answer. */
export async function poll<T>(milliseconds: number, ask: () => T | Promise<T>): Promise<T> {
  const end = Date.now() + milliseconds;
  for (let pause = 10; ; pause = Math.min(pause * 1.5, 100)) {
    const answer = await ask();
    if (answer || Date.now() >= end) return answer;
    await sleep(pause);
  }
}

/** As `Promise.all`, but it waits for each, and of several failures throws the first in the list. */
export async function allInOrder<T extends unknown[]>(
  ...work: { [Place in keyof T]: Promise<T[Place]> }
): Promise<T> {
  const results = [];
  for (const outcome of await Promise.allSettled(work)) {
    if (outcome.status === "rejected") throw outcome.reason;
    results.push(outcome.value);
  }
  return results as T;
}
