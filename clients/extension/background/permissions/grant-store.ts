// A stored list of grants, for sites or for scripts. A grant that was made for another bridge is
// pending: it gives nothing until the person confirms it.

import { type Grant, inForce, type ScriptGrant, sameSubject } from "../../protocol/grant-rules.ts";
import { Stored } from "../platform/stored.ts";
import { bridgeId } from "../state/identity.ts";

export class GrantStore<G extends ScriptGrant & Partial<Grant>> {
  private readonly stored: Stored<G[]>;

  constructor(key: string) {
    this.stored = new Stored<G[]>(key, []);
  }

  /** Leaves out the grants that have expired, as `update` does. */
  async read(): Promise<G[]> {
    return inForce(await this.stored.read(), Date.now());
  }

  async list(): Promise<{ active: G[]; pending: G[] }> {
    return splitPending(await this.read());
  }

  async update(change: (all: G[]) => G[] | Promise<G[]>): Promise<void> {
    await this.stored.update((all) => change(inForce(all, Date.now())));
  }

  /** Swaps one set of grants for another. An old one that the person has changed since stays. */
  replace(old: G[], added: G[]): Promise<void> {
    const stays = (grant: G) =>
      !old.some((other) => sameSubject(grant, other) && grant.level === other.level) &&
      !added.some((other) => sameSubject(grant, other));
    return this.update((all) => [...all.filter(stays), ...added]);
  }

  bindTo(bridge: string): Promise<void> {
    return this.update((all) => all.map((grant) => ({ ...grant, bridge: grant.bridge ?? bridge })));
  }

  /** Confirms or discards pending grants. `remainderOf` gives what must stay of a discarded one. */
  resolvePending(
    shown: G[],
    isConfirmed: boolean,
    remainderOf: (discarded: G, active: G[]) => G[] = () => [],
  ): Promise<void> {
    return this.update(async (all) => {
      const { active, pending } = await splitPending(all);
      return all.flatMap((grant) => {
        const wasShown = pending.includes(grant) && shown.some((one) => sameSubject(grant, one));
        if (!wasShown) return [grant];
        return isConfirmed ? [{ ...grant, bridge: undefined }] : remainderOf(grant, active);
      });
    });
  }
}

/** A block is never pending. */
export async function splitPending<G extends Partial<Grant>>(all: G[]) {
  const current = all.some(({ bridge }) => bridge) ? await bridgeId() : undefined;
  const isPending = ({ level, bridge }: G) =>
    level !== "deny" && bridge !== undefined && bridge !== current;
  return {
    active: all.flatMap((grant) => (isPending(grant) ? blockUnder(grant) : [grant])),
    pending: all.filter(isPending),
  };
}

/** The block that a timed grant lifts. It holds while that grant is pending. */
export function blockUnder<G extends Partial<Grant>>(grant: G): G[] {
  const { expiresAt, afterwards } = grant;
  return expiresAt && afterwards === "deny" ? inForce([grant], expiresAt) : [];
}
