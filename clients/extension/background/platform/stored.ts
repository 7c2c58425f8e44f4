import { BridgeError } from "../../protocol/errors.ts";
import { Cached } from "../lib/cached.ts";
import { serialQueue } from "../lib/serial-queue.ts";
import { platform } from "./index.ts";

const FORMAT_VERSION = 1;

const accessRestricted = platform.restrictStorageAccess();

/** One value in the extension's storage, cached in memory. */
export class Stored<T> {
  private readonly cached = new Cached(() => this.load());
  private readonly enqueue = serialQueue();

  constructor(
    private readonly key: string,
    private readonly initial: T,
    private readonly area: chrome.storage.StorageArea = chrome.storage.local,
  ) {
    area.onChanged.addListener((changes) => {
      if (key in changes) this.cached.clear();
    });
  }

  read(): Promise<T> {
    return this.cached.get();
  }

  /** Updates run one after another, so that none is lost. */
  update(change: (value: T) => T | Promise<T>): Promise<T> {
    return this.enqueue(async () => {
      const value = await change(await this.read());
      await this.area.set({ [this.key]: { version: FORMAT_VERSION, value } });
      this.cached.clear();
      return value;
    });
  }

  private async load(): Promise<T> {
    await accessRestricted;
    const stored = await this.area.get<Record<string, { version: number; value: T }>>(this.key);
    const record = stored[this.key];
    if (!record) return this.initial;
    if (record.version !== FORMAT_VERSION) {
      const message = `Another version of the extension saved its ${this.key}. Update the extension.`;
      throw new BridgeError("internal_error", message);
    }
    return record.value;
  }
}
