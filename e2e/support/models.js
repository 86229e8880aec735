// Model providers, which refuse what their documentation says that they refuse. Each reply is the next of `state.calls`.
export const KEY = "sk-test-0123456789abcdefghij";
export const plan = (steps, only_answer = false) => ({
  name: "propose_plan",
  input: { plan: JSON.stringify({ version: 1, steps }), only_answer },
});

const isStrict = (schema) =>
  schema.additionalProperties === false &&
  Object.keys(schema.properties).every((name) => schema.required.includes(name));
const halves = (text) => [text.slice(0, 9), text.slice(9)];

function stream(reply, events, end = "") {
  reply.writeHead(200, { "content-type": "text/event-stream" });
  events.forEach((event) =>
    reply.write(
      `${event.type ? `event: ${event.type}\n` : ": comment\n"}data: ${JSON.stringify(event)}\n\n`,
    ),
  );
  reply.end(end);
}

export function anthropic({ url, headers, body }, reply, state) {
  const refuse = (status, type, message) =>
    reply.json(status, { type: "error", error: { type, message } });
  if (headers["anthropic-dangerous-direct-browser-access"] !== "true")
    return refuse(401, "authentication_error", "CORS requests must set the header");
  if (headers.authorization !== `Bearer ${KEY}`)
    return refuse(401, "authentication_error", "invalid x-api-key");
  if (url.pathname === "/v1/models")
    return reply.json(200, { data: [{ id: "claude-listed" }], has_more: false });
  const request = JSON.parse(body);
  const { messages, tools } = request;
  const answers = (message, index) =>
    message.role === "user" ||
    (message.content[0].signature === "sealed" &&
      messages[index + 1]?.content[0].tool_use_id === message.content[1].id);
  const faults = {
    version: headers["anthropic-version"] !== "2026-10-21",
    required: !request.model || !request.max_tokens || url.pathname !== "/v1/messages",
    sampling: ["temperature", "top_p", "top_k", "thinking"].some((name) => name in request),
    tool_choice: request.tool_choice.type !== "auto",
    tools: tools.length > 20 || !tools.every((tool) => isStrict(tool.input_schema)),
    messages: messages.at(-1).role !== "user" || !messages.every(answers),
  };
  const fault = Object.keys(faults).find((name) => faults[name]);
  if (fault) return refuse(400, "invalid_request_error", fault);
  const { name, input } = state.calls.shift();
  return stream(reply, [
    {
      type: "message_start",
      message: { usage: { input_tokens: 900, output_tokens: 1, cache_read_input_tokens: null } },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: { type: "thinking", thinking: "", signature: "" },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: { type: "signature_delta", signature: "sealed" },
    },
    { type: "content_block_stop", index: 0 },
    { type: "ping" },
    {
      type: "content_block_start",
      index: 1,
      content_block: { type: "tool_use", id: `toolu_${messages.length}`, name, input: {} },
    },
    ...halves(JSON.stringify(input)).map((partial_json) => ({
      type: "content_block_delta",
      index: 1,
      delta: { type: "input_json_delta", partial_json },
    })),
    { type: "content_block_stop", index: 1 },
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 70 } },
    { type: "message_stop" },
  ]);
}

export function openai({ url, headers, body }, reply, state) {
  if (headers.authorization !== `Bearer ${KEY}`)
    return reply.json(401, {
      error: {
        message: `Incorrect API key provided: ${headers.authorization}`,
        code: "invalid_api_key",
      },
    });
  const request = JSON.parse(body);
  const { input: items, tools } = request;
  const isWhole = (item, index) =>
    item.type !== "function_call" ||
    (items[index - 1].encrypted_content === "sealed" && items[index + 1]?.call_id === item.call_id);
  const faults = {
    required: !request.model || url.pathname !== "/v1/responses",
    sampling: "temperature" in request || "top_p" in request,
    tools: !tools.every(
      (tool) => tool.type === "function" && tool.name && isStrict(tool.parameters),
    ),
    input: !items.every(isWhole),
  };
  const fault = Object.keys(faults).find((name) => faults[name]);
  if (fault) return reply.json(400, { error: { message: fault, type: "invalid_request_error" } });
  const { name, input } = state.calls.shift();
  return stream(reply, [
    { type: "response.created", response: { status: "in_progress" } },
    { type: "response.output_item.added", item: { type: "reasoning", id: "rs_1" } },
    {
      type: "response.output_item.done",
      item: { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" },
    },
    {
      type: "response.output_item.done",
      item: {
        type: "function_call",
        call_id: `call_${items.length}`,
        name,
        arguments: JSON.stringify(input),
      },
    },
    {
      type: "response.completed",
      response: { status: "completed", usage: { input_tokens: 900, output_tokens: 70 } },
    },
  ]);
}

const delta = (content) => ({ choices: [{ delta: content }] });

/** `dialect` gives a server's own fault, if any, and the pieces that it streams for the next calls. */
function completions({ headers, body }, reply, state, dialect) {
  if (headers.authorization !== `Bearer ${KEY}`)
    return reply.json(401, { error: { message: "No auth credentials found", code: 401 } });
  const request = JSON.parse(body);
  const isAnswered = (message, index) =>
    (message.tool_calls ?? []).every(
      (call, place) => request.messages[index + 1 + place]?.tool_call_id === call.id,
    );
  const fault = request.messages.every(isAnswered) ? dialect.fault(request) : "unanswered call";
  if (fault) return reply.json(400, dialect.wrap({ error: { message: fault, code: 400 } }));
  const calls = [state.calls.shift()].flat().map(({ name, input }, place) => ({
    id: `call_${request.messages.length}_${place}`,
    name,
    text: JSON.stringify(input),
  }));
  const events = [
    ...dialect.pieces(calls),
    { choices: [{ delta: {}, finish_reason: "tool_calls" }] },
    ...(request.stream_options?.include_usage
      ? [{ choices: [], usage: { prompt_tokens: 900, completion_tokens: 70 } }]
      : []),
  ];
  return stream(reply, events, "data: [DONE]\n\n");
}

const THOUGHT = "The task is to tidy up.";
const thought = (part) => ({
  reasoning_details: [{ type: "reasoning.text", index: 0, format: "anthropic-claude-v1", ...part }],
});

export const openrouter = (request, reply, state) =>
  completions(request, reply, state, {
    wrap: (error) => error,
    fault: ({ messages }) =>
      messages.some(
        ({ role, reasoning_details: blocks }) =>
          role === "assistant" &&
          !(blocks?.length === 1 && blocks[0].text === THOUGHT && blocks[0].signature === "sealed"),
      ) && "Invalid `signature` in `thinking` block",
    pieces: (calls) => [
      ...halves(THOUGHT).map((text) => delta(thought({ text, signature: "" }))),
      delta(thought({ signature: "sealed" })),
      ...calls.flatMap(({ id, name, text }, index) => [
        delta({ tool_calls: [{ index, id, type: "function", function: { name } }] }),
        ...halves(text).map((part) =>
          delta({ tool_calls: [{ index, function: { arguments: part } }] }),
        ),
      ]),
    ],
  });

const SIGNED = { google: { thought_signature: "sealed" } };

export const gemini = (request, reply, state) =>
  completions(request, reply, state, {
    wrap: (error) => [error],
    fault({ tools, messages }) {
      const schemas = tools.flatMap((tool) => tool.function.parameters ?? []);
      const calls = messages.flatMap((message) => message.tool_calls ?? []);
      if (schemas.some((schema) => Object.keys(schema.properties).length === 0))
        return "parameters.properties: should be non-empty for OBJECT type";
      if (calls.some((call) => !tools.some((tool) => tool.function.name === call.function.name)))
        return "Invalid function name";
      return (
        calls.some((call) => call.extra_content?.google.thought_signature !== "sealed") &&
        "Function call is missing a thought_signature"
      );
    },
    // Each call comes whole, and all of them under index 0.
    pieces: (calls) =>
      calls.map(({ id, name, text }) =>
        delta({
          tool_calls: [
            { index: 0, id, extra_content: SIGNED, function: { name, arguments: text } },
          ],
        }),
      ),
  });
