interface WithBrands {
  userAgentData?: { brands: { brand: string }[] };
}

/** Edge, Brave, Opera and Chrome list their own brand beside "Chromium" and a made-up one. */
export function browserName({ userAgentData } = navigator as WithBrands): string {
  const own = userAgentData?.brands.find(({ brand }) => !/^Chromium$|not.*brand/i.test(brand));
  return own?.brand ?? "Chromium";
}
