// lib/ holds small helpers that know nothing of tabs or agents: timeouts, queues, caches, ids and
// error filters. It is the lowest layer, so any folder may import it.
//
// What agents leave in the worker belongs to the connection. Stop and a disconnect free all of it
// here, so that nothing from a page passes to a later agent.

interface Clearable {
  clear(): unknown;
}

const owned: Clearable[] = [];

/** Wrap a module's state in this where it is declared. */
export function ownedByConnection<State extends Clearable>(state: State): State {
  owned.push(state);
  return state;
}

export async function clearConnectionState(): Promise<void> {
  await Promise.all(owned.map((state) => state.clear()));
}
