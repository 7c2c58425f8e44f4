// The official TypeScript client, from a 401 to a tool call and a refresh.
// Arguments: the server, the redirect URI, and two sets of `act` arguments as JSON.
// Prints the address to visit, reads the address that the browser came back to, prints the outcome.

import { createInterface } from "node:readline";
import {
  Client,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";

const [server, redirectUrl, ...batches] = process.argv.slice(2);
const kept = {};
const refreshTokens = [];

const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: "TypeScript client", redirect_uris: [redirectUrl] },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => Object.assign(kept, { client }),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
  discoveryState: () => kept.discovery,
  saveDiscoveryState: (discovery) => Object.assign(kept, { discovery }),
  tokens: () => kept.tokens,
  saveTokens(tokens) {
    kept.tokens = tokens;
    refreshTokens.push(tokens.refresh_token);
  },
  redirectToAuthorization: (url) => console.log(url.href),
};

const newTransport = () => new StreamableHTTPClientTransport(new URL(server), { authProvider });
const newClient = () => new Client({ name: "oauth-test", version: "1" });

const refused = newTransport();
try {
  await newClient().connect(refused);
  throw new Error("The server asked for no token.");
} catch (error) {
  if (!(error instanceof UnauthorizedError)) throw error;
}
for await (const callback of createInterface({ input: process.stdin })) {
  await refused.finishAuth(new URL(callback).searchParams);
}

const client = newClient();
await client.connect(newTransport());
const results = [];
for (const batch of batches) {
  const { content } = await client.callTool({ name: "act", arguments: JSON.parse(batch) });
  results.push(JSON.parse(content[0].text));
  // This client refreshes when a token is refused.
  kept.tokens = { ...kept.tokens, access_token: "lapsed" };
}
console.log(JSON.stringify({ results, refreshTokens }));
await client.close();
