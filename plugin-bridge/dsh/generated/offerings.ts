// Generated from the Rust types: run `UPDATE=1 cargo test -p sideband-bridge --test generated`.

export const OFFERINGS = {
  "command": {
    "description": "Check the MCP launch path, and print or write the block for Codex, Cursor or Claude Code",
    "name": "relay-setup"
  },
  "doctor": {
    "description": "Check that Codex, Cursor or Claude Code can launch this DSH's MCP server. It starts nothing and reads no credentials.",
    "name": "relay_doctor",
    "parameters": {
      "properties": {},
      "type": "object"
    }
  },
  "modelTools": [
    {
      "arguments": {
        "properties": {
          "filter": {
            "description": "Only those whose address, title or workspace contains this.",
            "type": "string"
          }
        },
        "type": "object"
      },
      "calls": "list_targets",
      "description": "List the conversations of DSH, Claude Code and Codex, and the MCP clients, that can be handed off to.",
      "name": "sideband_targets"
    },
    {
      "arguments": {
        "additionalProperties": false,
        "properties": {
          "conversation": {
            "description": "Send this conversation itself, so that you need not retype it.",
            "type": "boolean"
          },
          "delivery": {
            "description": "`quiet` (default) waits for the target's next turn. `wakeup` starts one, at the user's cost.",
            "enum": [
              "quiet",
              "wakeup"
            ],
            "type": "string"
          },
          "focus": {
            "description": "What the summary should keep. With a focus, notes are summarized too.",
            "type": "string"
          },
          "last": {
            "description": "Only the last N messages. Default: all of `messages`, or the recent part of the conversation.",
            "minimum": 0,
            "type": "integer"
          },
          "messages": {
            "description": "Messages to summarize, oldest first.",
            "items": {
              "properties": {
                "content": {
                  "type": "string"
                },
                "role": {
                  "enum": [
                    "user",
                    "assistant"
                  ],
                  "type": "string"
                }
              },
              "required": [
                "role",
                "content"
              ],
              "type": "object"
            },
            "type": "array"
          },
          "notes": {
            "description": "What the receiver should know, in your own words.",
            "type": "string"
          },
          "targets": {
            "description": "Each an address from the list of targets, or a Session's whole title.",
            "items": {
              "type": "string"
            },
            "type": "array"
          },
          "with": {
            "description": "With `conversation`, add its files and commands, let the receiver search it, or pass on what it received.",
            "items": {
              "enum": [
                "work",
                "originals",
                "received"
              ],
              "type": "string"
            },
            "type": "array"
          }
        },
        "required": [
          "targets"
        ],
        "type": "object"
      },
      "calls": "send_handoff",
      "description": "Hand context to other conversations or MCP clients. It arrives as background, not as an instruction, with secrets redacted. Short notes arrive as written; anything else is summarized first.",
      "name": "sideband_send"
    },
    {
      "arguments": {
        "additionalProperties": false,
        "properties": {
          "job": {
            "description": "The `Sideband job` of its header.",
            "type": "string"
          },
          "message": {
            "description": "The number of a message to open instead.",
            "minimum": 0,
            "type": "integer"
          },
          "page": {
            "description": "Of a long message.",
            "minimum": 0,
            "type": "integer"
          },
          "query": {
            "description": "Words or names to search for.",
            "type": "string"
          }
        },
        "required": [
          "job"
        ],
        "type": "object"
      },
      "calls": "recall",
      "description": "Search the original messages behind a handoff that you received with an `Originals` line, or open one.",
      "name": "sideband_recall"
    }
  ],
  "skill": {
    "content": "# Connect a coding agent to DSH\n\n1. Call `relay_doctor`. If `ok` is false, give the user its first warning and stop.\n2. Call `relay_write_mcp_config` with the `host` and the absolute `path` of its file. Leave `path` out to\n   only show the block. Do not edit these files yourself: they hold tokens.\n\n   | host | For every project | For one project |\n   |---|---|---|\n   | `codex` | `~/.codex/config.toml` | `.codex/config.toml` |\n   | `cursor` | `~/.cursor/mcp.json` | `.cursor/mcp.json` |\n   | `claude-code` | `~/.claude.json` | `.mcp.json` |\n\n   Where `~/.claude/.config.json` exists, Claude Code reads that in place of `~/.claude.json`.\n\n3. Pass on any warnings. Tell the user to restart that host and to keep `dsh web` running.\n   `sideband relay doctor` in a terminal tests the connection.\n\nThe host then starts the MCP server itself, as a rule through `dsh --profile codex`. Never start it from here.\nIts tools belong to that host, not to this Session:\n\n- Tasks in DSH: `start_run`, then `wait_run` until it ends; `steer_run`, `cancel_run`, `get_run`, `list_runs`.\n  Approvals and questions wait here for the user.\n- Context to DSH: `list_targets`, `send_handoff`, `handoff_status`, `cancel_handoff`.\n- Context from DSH: the user types `/sideband agent:<host>` here, and the host calls `read_inbox` in the\n  same project.\n",
    "description": "Connect Codex, Cursor or Claude Code to this DSH over MCP, or find out why that fails.",
    "name": "dsh-relay"
  },
  "write": {
    "description": "Build the MCP launch block for a host. With `path`, merge it into that file and leave the rest of the file as it is; the user may be asked to approve.",
    "name": "relay_write_mcp_config",
    "parameters": {
      "additionalProperties": false,
      "properties": {
        "host": {
          "enum": [
            "codex",
            "cursor",
            "claude-code"
          ],
          "type": "string"
        },
        "path": {
          "description": "Absolute path of the host's file: TOML for codex, JSON for the others.",
          "type": "string"
        }
      },
      "required": [
        "host"
      ],
      "type": "object"
    }
  }
} as const;
