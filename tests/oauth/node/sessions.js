// The official TypeScript client in a session: a call, and the end once its input has ended.
// Arguments: the server and a token. Prints the session's id, and what went wrong.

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
await client.callTool({ name: "observe", arguments: {} });
await text(process.stdin);
const { sessionId } = transport;
await transport.terminateSession();
console.log(JSON.stringify({ sessionId, errors }));
await client.close();
