/** Copies DSH's log, which it otherwise keeps in memory, to stderr. */
import { format } from "node:util";

export function apply(ctx) {
  const print = ({ type, name, args }) => process.stderr.write(`[${type}] ${name}: ${format(...args)}\n`);
  ctx.logger.buffer.forEach(print);
  ctx.logger.exporter({ levels: { default: 2 }, export: print });
}
