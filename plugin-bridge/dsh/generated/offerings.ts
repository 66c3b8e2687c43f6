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
  "skill": {
    "content": "# Connect a coding agent to DSH\n\n1. Call `relay_doctor`. If `ok` is false, give the user its first warning and stop.\n2. Call `relay_write_mcp_config` with the `host` and the absolute `path` of its file. Leave `path` out to\n   only show the block. Do not edit these files yourself: they hold tokens.\n\n   | host | For every project | For one project |\n   |---|---|---|\n   | `codex` | `~/.codex/config.toml` | `.codex/config.toml` |\n   | `cursor` | `~/.cursor/mcp.json` | `.cursor/mcp.json` |\n   | `claude-code` | `~/.claude.json` | `.mcp.json` |\n\n3. Pass on any warnings. Tell the user to restart that host and to keep `dsh web` running.\n   `sideband relay doctor` in a terminal tests the connection.\n\nThe host then starts the MCP server itself, as a rule through `dsh --profile codex`. Never start it from here.\nIts tools belong to that host, not to this Session:\n\n- Tasks in DSH: `start_run`, then `wait_run` until it ends; `steer_run`, `cancel_run`, `get_run`, `list_runs`.\n  Approvals and questions wait here for the user.\n- Context to DSH: `list_targets`, `send_handoff`, `handoff_status`, `cancel_handoff`.\n- Context from DSH: the user types `/sideband agent:<host>` here, and the host calls `read_inbox`.\n",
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
