// Has the official TypeScript client list and call tools. Standard input holds the server's frames; the output says,
// by tool, why the client refused its result.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { deserializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";

const frames = JSON.parse(readFileSync(0, "utf8"));
const transport = {
  async start() {},
  async close() {},
  async send({ id, method, params }) {
    if (id !== undefined) {
      const frame = method === "tools/call" ? frames.calls[params.name] : frames[method];
      queueMicrotask(() => transport.onmessage({ ...deserializeMessage(frame), id }));
    }
  },
};

const client = new Client({ name: "test", version: "1" });
await client.connect(transport);
const refusals = {};
for (const { name } of (await client.listTools()).tools) {
  refusals[name] = await client.callTool({ name }).then(() => null, (error) => error.message);
}
console.log(JSON.stringify(refusals));
