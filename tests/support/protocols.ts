/** What the scripted model speaks: chat completions (rc.8, endpoints), messages (DSH 0.2, Claude Code), responses (Codex). */

export interface Protocol {
  /** A request's messages, the system prompt first, one for each that DSH holds. */
  messages(body): { role: string; text: string }[];
  stream(write: (frame: string) => void, model: string): Stream;
}

interface Stream {
  reasoning(text: string): void;
  text(text: string): void;
  tool(id: string, name: string, json: string, namespace?: string): void;
  /** `input` includes `cached`. */
  finish(reason: string | null, usage: { input: number; cached: number; output: number }): void;
}

const textOf = (content) =>
  Array.isArray(content) ? content.map((block) => block.text ?? "").join("") : (content ?? "");

export const chatCompletions: Protocol = {
  messages: (body) => body.messages.map(({ role, content }) => ({ role, text: textOf(content) })),
  stream(write) {
    const send = (data: object) => write(`data: ${JSON.stringify(data)}\n\n`);
    const delta = (delta: object) => send({ choices: [{ index: 0, delta }] });
    return {
      reasoning: (text) => delta({ reasoning_content: text }),
      text: (content) => delta({ content }),
      tool: (id, name, json) =>
        delta({ tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: json } }] }),
      finish(reason, { input, cached, output }) {
        const usage = { prompt_tokens: input, prompt_cache_hit_tokens: cached, completion_tokens: output };
        send({ choices: [{ index: 0, delta: {}, finish_reason: reason }], usage });
        write("data: [DONE]\n\n");
      },
    };
  },
};

function namedEvents(write: (frame: string) => void) {
  return (type: string, data: object = {}) =>
    write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
}

const STOP_REASONS = { stop: "end_turn", length: "max_tokens", tool_calls: "tool_use" };

export const messagesApi: Protocol = {
  messages(body) {
    const system = body.system ? [{ role: "system", text: textOf(body.system) }] : [];
    // DSH merges neighbouring user messages and tool results into one, as its blocks.
    const split = (block) =>
      block.type === "tool_result"
        ? { role: "tool", text: textOf(block.content) }
        : { role: "user", text: block.text ?? "" };
    const rest = body.messages.flatMap(({ role, content }) =>
      role === "user" && Array.isArray(content) ? content.map(split) : { role, text: textOf(content) },
    );
    return [...system, ...rest];
  },
  stream(write, model) {
    const send = namedEvents(write);
    const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model };
    let started = false;
    let open: string | undefined;
    let index = -1;
    /** Ends the block that is open, unless `block` continues it. */
    function enter(block?: { type: string; [key: string]: unknown }) {
      if (!started) send("message_start", { message: { ...message, content: [], usage: {} } });
      started = true;
      if (open === block?.type) return;
      if (open) send("content_block_stop", { index });
      open = block?.type;
      if (block) send("content_block_start", { index: ++index, content_block: block });
    }
    function add(block, delta: object) {
      enter(block);
      send("content_block_delta", { index, delta });
    }
    return {
      reasoning: (thinking) => add({ type: "thinking", thinking: "" }, { type: "thinking_delta", thinking }),
      text: (text) => add({ type: "text", text: "" }, { type: "text_delta", text }),
      tool: (id, name, json) =>
        add({ type: "tool_use", id, name, input: {} }, { type: "input_json_delta", partial_json: json }),
      finish(reason, { input, cached, output }) {
        enter();
        const usage = {
          input_tokens: input - cached,
          cache_read_input_tokens: cached,
          output_tokens: output,
        };
        send("message_delta", { delta: { stop_reason: STOP_REASONS[reason] ?? reason }, usage });
        send("message_stop");
      },
    };
  },
};

export const responsesApi: Protocol = {
  messages(body) {
    const system = body.instructions ? [{ role: "system", text: body.instructions }] : [];
    const rest = body.input.flatMap(({ role, content, output }) => {
      if (output !== undefined) return { role: "tool", text: textOf(output) };
      return role && content ? content.map((block) => ({ role, text: block.text ?? "" })) : [];
    });
    return [...system, ...rest];
  },
  stream(write) {
    const send = namedEvents(write);
    const id = crypto.randomUUID();
    const message = { type: "message", id: `msg_${id}`, role: "assistant", content: [] };
    const done = (item: object) => send("response.output_item.done", { item });
    let said: string | undefined;
    function endMessage() {
      if (said !== undefined) done({ ...message, content: [{ type: "output_text", text: said }] });
      said = undefined;
    }
    send("response.created", { response: { id } });
    return {
      reasoning: (text) =>
        done({ type: "reasoning", id: `rs_${id}`, summary: [{ type: "summary_text", text }] }),
      text(delta) {
        if (said === undefined) send("response.output_item.added", { item: message });
        said = (said ?? "") + delta;
        send("response.output_text.delta", { item_id: message.id, delta });
      },
      tool(call_id, name, json, namespace) {
        endMessage();
        done({ type: "function_call", call_id, namespace, name, arguments: json });
      },
      finish(_reason, { input, cached, output }) {
        endMessage();
        const usage = {
          input_tokens: input,
          input_tokens_details: { cached_tokens: cached },
          output_tokens: output,
          total_tokens: input + output,
        };
        send("response.completed", { response: { id, usage } });
      },
    };
  },
};
