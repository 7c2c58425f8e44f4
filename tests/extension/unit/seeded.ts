/** The same numbers in every run, so that a failure can be repeated. */
export class Seeded {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (this.state * 48_271) % 2_147_483_647;
    return this.state % limit;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  /** Any JSON value, with a liking for the awkward ones. */
  value(depth = 2): unknown {
    const some = () => Array.from({ length: this.below(4) }, () => this.value(depth - 1));
    const kind = depth > 0 ? this.below(6) : 2;
    if (kind === 0) return some();
    if (kind > 1) return this.pick(AWKWARD);
    return Object.fromEntries(some().map((item) => [this.pick(KEYS), item]));
  }
}

const KEYS = ["__proto__", "constructor", "toString", "type", "name", "id", "length", ""];
const AWKWARD = [
  ...[null, true, false, 0, -1, 1, 0.5, 1e308, 2 ** 53],
  ...["", " ", "e1", "Pay", "\ud83d", "\0", "__proto__", "x".repeat(3000)],
  ...["https://a.example/", "javascript:alert(1)", "file:///notes.txt", "ws://a.example"],
];
