declare module "siphash" {
  const siphash: {
    /** SipHash-2-4 under a key of four 32-bit words, cut to 53 bits. */
    hash_uint(key: number[], message: Uint8Array): number;
  };
  export default siphash;
}
