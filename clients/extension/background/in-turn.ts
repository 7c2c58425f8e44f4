// Start-up, the person's commands and changes of pairing take turns, so that a Start cannot
// overtake a later Disconnect.

let lastTurn: Promise<unknown> = Promise.resolve();

export function inTurn(work: () => Promise<unknown>): void {
  lastTurn = lastTurn.then(work).catch(console.error);
}
