// Has the official TypeScript client list and call tools. Standard input holds the server's frames; the output says,
// by tool, why the client refused its result; and, by form, what the client made of it.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { deserializeMessage } from "@modelcontextprotocol/sdk/shared/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";

const frames = JSON.parse(readFileSync(0, "utf8"));
let onReply;
const transport = {
  async start() {},
  async close() {},
  async send({ id, method, params, result, error }) {
    if (method === undefined) {
      onReply(result ?? error);
    } else if (id !== undefined) {
      const frame = method === "tools/call" ? frames.calls[params.name] : frames[method];
      queueMicrotask(() => transport.onmessage({ ...deserializeMessage(frame), id }));
    }
  },
};

const client = new Client({ name: "test", version: "1" }, { capabilities: { elicitation: { form: {} } } });
await client.connect(transport);
const refusals = {};
for (const { name } of (await client.listTools()).tools) {
  refusals[name] = await client.callTool({ name }).then(() => null, (error) => error.message);
}
// The answer is the schema as the client parsed it, which lacks any keyword that the client does not know.
client.setRequestHandler(ElicitRequestSchema, ({ params }) => ({
  action: "accept",
  content: { schema: JSON.stringify(params.requestedSchema) },
}));
for (const [name, frame] of Object.entries(frames.forms ?? {})) {
  refusals[name] = await new Promise((resolve) => {
    onReply = resolve;
    transport.onmessage(deserializeMessage(frame));
  });
}
for (const { name, inputSchema } of frames.arguments ? (await client.listTools()).tools : []) {
  refusals[name] = new AjvJsonSchemaValidator().getValidator(inputSchema)(frames.arguments[name]).errorMessage ?? null;
}
console.log(JSON.stringify(refusals));
