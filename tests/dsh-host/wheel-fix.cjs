// For `--require`: two repairs of the 0.2.1rc2 wheel's packaging. Neither touches DSH's own code.
const { registerHooks } = require("node:module");
const { fileURLToPath } = require("node:url");
const threads = require("node:worker_threads");

// The programs that DSH starts need none of this.
delete process.env.NODE_OPTIONS;

// One package is nested where its importer cannot see it, so no workspace can be created.
const MISPLACED = "@deepseek-ai/dsh-host-directory-picker";
const HOLDER = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${MISPLACED}-browse`;

registerHooks({
  resolve(specifier, context, resolveAsUsual) {
    if (specifier !== MISPLACED) return resolveAsUsual(specifier, context);
    return { shortCircuit: true, format: "module", url: `${HOLDER}/node_modules/${MISPLACED}/lib/index.js` };
  },
});

// The executable finds a worker's script inside itself only by path, and DSH gives a URL, so no Session of an
// earlier format can be opened. The executable wraps this constructor after we have set it.
const { Worker } = threads;
threads.Worker = function WorkerByPath(script, options) {
  const packed = script instanceof URL && script.pathname.startsWith("/snapshot/");
  return packed ? new threads.Worker(fileURLToPath(script), options) : new Worker(script, options);
};
threads.Worker.prototype = Worker.prototype;
