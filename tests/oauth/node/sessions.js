// The official TypeScript client in a session: a call that it cancels once its input has ended,
// another call, and the end. Arguments: the server and a token. Prints the session and its errors.

import { text } from "node:stream/consumers";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const [server, token] = process.argv.slice(2);
const transport = new StreamableHTTPClientTransport(new URL(server), {
  requestInit: { headers: { Authorization: `Bearer ${token}` } },
});
const client = new Client({ name: "sessions-test", version: "1" });
const errors = [];
client.onerror = (error) => errors.push(error.message);

await client.connect(transport);
const cancelling = new AbortController();
const click = { name: "click_element", arguments: { id: "e1" } };
const call = client.callTool(click, { signal: cancelling.signal }).catch(() => {});
await text(process.stdin);
cancelling.abort();
await call;
await client.callTool({ name: "observe", arguments: {} });
const { sessionId } = transport;
await transport.terminateSession();
console.log(JSON.stringify({ sessionId, errors }));
await client.close();
