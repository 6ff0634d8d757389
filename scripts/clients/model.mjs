// A scripted model for Claude Code, Codex and Gemini CLI: node model.mjs DIR
//
// It asks for the one tool call in DIR/call ({"name": …, "input": …}), writes
// what the client reports of it to DIR/result, and ends the turn. DIR/port says
// where it listens.
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const dir = process.argv[2];
let serial = 0;

const anthropic = {
  results: (body) => body.messages.flatMap((m) => m.content).filter((block) => block.type === "tool_result"),
  events: (call, body) => [
    {
      type: "message_start",
      message: { id: `msg_${serial}`, type: "message", role: "assistant", model: body.model, content: [], usage: { input_tokens: 1, output_tokens: 1 } },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: call ? { type: "tool_use", id: `toolu_${serial}`, name: call.name, input: {} } : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: call ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) } : { type: "text_delta", text: "done" },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ],
};

function openaiItem(call) {
  if (!call) {
    return { type: "message", role: "assistant", id: `m${serial}`, content: [{ type: "output_text", text: "done" }] };
  }
  const named = { call_id: `call_${serial}`, name: call.name };
  return typeof call.input === "string"
    ? { type: "custom_tool_call", ...named, input: call.input }
    : { type: "function_call", ...named, arguments: JSON.stringify(call.input) };
}

const openai = {
  results: (body) => body.input.filter((item) => item.type?.endsWith("_output")),
  events: (call) => [
    { type: "response.created", response: { id: `r${serial}` } },
    { type: "response.output_item.done", item: openaiItem(call) },
    { type: "response.completed", response: { id: `r${serial}` } },
  ],
};

const google = {
  results: (body) => body.contents.flatMap((c) => c.parts).filter((part) => part.functionResponse),
  events: (call) => {
    const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "done" };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

const routes = [
  [/^\/v1\/messages(\?|$)/, anthropic],
  [/^\/v1\/responses$/, openai],
  [/:streamGenerateContent/, google],
];

const server = createServer(async (request, response) => {
  const api = routes.find(([path]) => path.test(request.url))?.[1];
  if (!api || request.method !== "POST") {
    response.writeHead(404).end();
    return;
  }
  serial++;
  const body = await json(request);
  const results = api.results(body);
  writeFileSync(`${dir}/request`, JSON.stringify(body));
  if (results.length > 0) {
    writeFileSync(`${dir}/result`, JSON.stringify(results));
  }
  const call = results.length === 0 && JSON.parse(readFileSync(`${dir}/call`, "utf8"));
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of api.events(call, body)) {
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  }
  response.end();
});
server.listen(0, "127.0.0.1", () => writeFileSync(`${dir}/port`, String(server.address().port)));
