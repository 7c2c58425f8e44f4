// Encrypts and decrypts messages with HPKE.
// shared/browserbridge_shared/sealed_messages.py is the specification.

import { Aes256Gcm, CipherSuite, DhkemX25519HkdfSha256, HkdfSha256 } from "@hpke/core";
import { fromBase64, toBase64 } from "../../protocol/base64.ts";
import { BridgeError } from "../../protocol/errors.ts";
import {
  ANSWER_LABEL,
  type Envelope,
  LIMITS,
  SEALING_LABEL,
  type SealedAnswer,
  type SealedNotice,
} from "../../protocol/generated.ts";
import { isObject, parseObject, toJson } from "../../protocol/json.ts";
import { BoundedMap } from "../lib/bounded-map.ts";
import { randomHex } from "../lib/random-id.ts";
import type { Pairing } from "../state/pairing/pairings.ts";

interface OpenedRequest {
  envelope: Envelope;
  request: Record<string, unknown>;
  /** This worker was told of it by an earlier request, and has not had it before. */
  wasAnnounced: boolean;
  sealAnswer(json: string): Promise<SealedAnswer>;
  /** Prepares the key for the request that this one announces. Call it only once this one is accepted. */
  prepareNext(): void;
}

type Header = Pick<Envelope, "id" | "enc">;
type DerivedKeys = ReturnType<Envelopes["deriveKeys"]>;

// One for each MCP server of a cluster.
const MAX_PREPARED = 16;
// By then the answer has reached the agent, and the work holds nothing up.
const PREPARE_DELAY_MS = 4;

const suite = new CipherSuite({
  kem: new DhkemX25519HkdfSha256(),
  kdf: new HkdfSha256(),
  aead: new Aes256Gcm(),
});
const [encoder, decoder] = [new TextEncoder(), new TextDecoder()];

export class Envelopes {
  private readonly prepared = new BoundedMap<string, () => DerivedKeys>(MAX_PREPARED);

  private constructor(
    private readonly pairing: Pairing,
    private readonly ownKeys: CryptoKeyPair,
  ) {}

  static async of(pairing: Pairing): Promise<Envelopes> {
    return new Envelopes(pairing, await suite.kem.deriveKeyPair(fromBase64(pairing.seed)));
  }

  /** Throws unless the MCP server sealed this very envelope for this browser. */
  async open(payload: unknown): Promise<OpenedRequest> {
    if (!isObject(payload) || payload.type !== "sealed_request") {
      throw new BridgeError(
        "auth_failed",
        "This browser is paired, and takes only sealed requests from its own MCP server.",
      );
    }
    try {
      const envelope = parseEnvelope(payload);
      const prepared = this.prepared.get(keyOf(envelope));
      this.prepared.delete(keyOf(envelope));
      const { context, sealAnswer } = await (prepared?.() ?? this.deriveKeys(envelope));
      const plaintext = await context.open(fromBase64(envelope.ciphertext), aadOf(envelope));
      const { next, ...request } = parseObject(decoder.decode(plaintext));
      const prepareNext = () => this.prepare(next);
      return { envelope, request, wasAnnounced: !!prepared, sealAnswer, prepareNext };
    } catch (cause) {
      // Any failure means the same, and the sender must not learn which check it failed.
      const message = "The request was altered on its way, or was not sealed for this browser.";
      throw Object.assign(new BridgeError("auth_failed", message), { cause });
    }
  }

  /** `earlier` is the pairing that this one replaces, which its own server may then revoke. */
  async sealHello(label: string, earlier?: Pairing): Promise<SealedNotice> {
    const { psk, secret = "" } = this.pairing;
    const key = await suite.kem.serializePublicKey(this.ownKeys.publicKey);
    const publicKey = toBase64(new Uint8Array(key));
    const replaces = earlier && {
      id: earlier.id,
      notice: await (await Envelopes.of(earlier)).sealNotice({ type: "pairing_end" }),
    };
    return this.seal("pairing", { type: "pairing_hello", publicKey, psk, label, replaces }, secret);
  }

  sealNotice(notice: object): Promise<SealedNotice> {
    return this.seal("notice", notice, this.pairing.psk);
  }

  private async deriveKeys({ id, enc }: Header) {
    const context = await suite.createRecipientContext({
      recipientKey: this.ownKeys,
      enc: fromBase64(enc),
      ...this.binding("request", id, this.pairing.psk),
    });
    const secret = await context.export(encoder.encode(ANSWER_LABEL), 32);
    return { context, sealAnswer: await createSealer(secret) };
  }

  private prepare(next: unknown): void {
    if (!isObject(next) || typeof next.id !== "string" || typeof next.enc !== "string") return;
    const header = { id: next.id, enc: next.enc };
    let derived: DerivedKeys | undefined;
    const deriveOnce = () => (derived ??= this.deriveKeys(header));
    // A failure also reaches the request that needs the key.
    setTimeout(() => deriveOnce().catch(console.error), PREPARE_DELAY_MS);
    this.prepared.set(keyOf(header), deriveOnce);
  }

  private async seal(
    direction: SealedNotice["direction"],
    body: object,
    psk: string,
  ): Promise<SealedNotice> {
    const stamp = { id: randomHex(16), expires: Date.now() + LIMITS.CLOCK_SKEW_SECONDS * 1000 };
    const recipientPublicKey = await suite.kem.deserializePublicKey(
      fromBase64(this.pairing.serverKey),
    );
    const { enc, ct } = await suite.seal(
      { recipientPublicKey, ...this.binding(direction, stamp.id, psk) },
      encoder.encode(toJson(body)),
      aadOf(stamp),
    );
    return {
      type: "sealed_notice",
      direction,
      ...stamp,
      enc: toBase64(new Uint8Array(enc)),
      ciphertext: toBase64(new Uint8Array(ct)),
    };
  }

  private binding(direction: string, id: string, psk: string) {
    const browser = this.pairing.id;
    return {
      info: encoder.encode([SEALING_LABEL, direction, browser, id].join("|")),
      psk: { id: encoder.encode(browser), key: fromBase64(psk) },
    };
  }
}

function keyOf({ id, enc }: Header): string {
  return `${id}|${enc}`;
}

function aadOf({ expires }: Pick<Envelope, "expires">) {
  return encoder.encode(String(expires));
}

/** Strict, since `["id"]` or `"123"` would be sealed alike, and yet look like another envelope. */
function parseEnvelope({ id, expires, enc, ciphertext }: Record<string, unknown>): Envelope {
  const isStamped =
    typeof id === "string" &&
    /^[0-9a-f]{32}$/.test(id) &&
    typeof expires === "number" &&
    Number.isSafeInteger(expires);
  if (isStamped && typeof enc === "string" && typeof ciphertext === "string") {
    return { id, expires, enc, ciphertext };
  }
  throw new TypeError("Not an envelope");
}

async function createSealer(secret: ArrayBuffer) {
  const key = await crypto.subtle.importKey("raw", secret, "AES-GCM", false, ["encrypt"]);
  return async (json: string): Promise<SealedAnswer> => {
    const iv = crypto.getRandomValues(new Uint8Array(12));
    const sealed = await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, encoder.encode(json));
    const ciphertext = toBase64(new Uint8Array(sealed));
    return { type: "sealed_answer", nonce: toBase64(iv), ciphertext };
  };
}
