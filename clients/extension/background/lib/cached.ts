/** A value that is loaded at its first use. A load that fails is tried again at the next use. */
export class Cached<T> {
  private value?: Promise<T>;

  constructor(private readonly load: () => Promise<T>) {}

  get(): Promise<T> {
    this.value ??= this.load().catch((error) => {
      this.clear();
      throw error;
    });
    return this.value;
  }

  set(value: T): void {
    this.value = Promise.resolve(value);
  }

  clear(): void {
    this.value = undefined;
  }
}
