// How to reach the relay, and what makes such settings valid.

export interface RelaySettings {
  url: string;
  token: string;
  label: string;
}

export interface Switches {
  /** No agent may act anywhere, whatever the grants say. */
  readOnly: boolean;
  privateWindows: boolean;
  /** Ask about text that crosses sites also where neither site's level does. */
  askAcrossSites?: boolean;
}

export const DEFAULT_URL = "ws://127.0.0.1:8787";

const MIN_TOKEN_CHARS = 16;
// Keeps the auth frame under the relay's limit, in any script.
const MAX_TOKEN_CHARS = 1000;
const MAX_LABEL_CHARS = 200;

const PRIVATE_HOSTS = [
  /(^|\.)localhost$/,
  /^127(\.\d+){3}$/,
  /^\[::1\]$/,
  // Tailscale, which encrypts the link itself.
  /\.ts\.net$/,
  /^100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])(\.\d+){2}$/,
  /^\[fd7a:115c:a1e0:/,
];

/** For each field, what is wrong with a value, if anything. */
export const VALIDATORS: Record<keyof RelaySettings, (value: string) => string | undefined> = {
  url(value) {
    if (!/^wss?:\/\//i.test(value) || !URL.canParse(value)) {
      return `Enter the relay’s address. It starts with ws:// or wss://, like ${DEFAULT_URL}.`;
    }
    const { username, password } = new URL(value);
    if (username || password || /[?#]/.test(value)) {
      return "Enter the address alone, without a password, “?” or “#”. The token has its own field.";
    }
    return undefined;
  },
  token(value) {
    // Sent as a token, its secret would reach the relay.
    if (/bbpair\d+_/.test(value)) return "That is a pairing string, which has its own field.";
    if (value.length < MIN_TOKEN_CHARS) {
      return `Paste the whole pairing token. It has at least ${MIN_TOKEN_CHARS} characters.`;
    }
    return value.length > MAX_TOKEN_CHARS ? "That is too long to be a pairing token." : undefined;
  },
  label(value) {
    return value.length > MAX_LABEL_CHARS
      ? `Use at most ${MAX_LABEL_CHARS} characters.`
      : undefined;
  },
};

export const RELAY_FIELDS = ["url", "token", "label"] as const;

export function firstProblem(settings: RelaySettings): string | undefined {
  return RELAY_FIELDS.map((field) => VALIDATORS[field](settings[field])).find(Boolean);
}

/** Whether others on the network could read what goes to this address. */
export function isUnencrypted(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  return protocol === "ws:" && !PRIVATE_HOSTS.some((host) => host.test(hostname));
}
