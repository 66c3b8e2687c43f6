// For `--require`. The 0.2.1rc2 wheel nests one package where its importer cannot see it, so no workspace can be
// created. This points the importer at it.
const { registerHooks } = require("node:module");

const MISPLACED = "@deepseek-ai/dsh-host-directory-picker";
const HOLDER = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${MISPLACED}-browse`;

registerHooks({
  resolve(specifier, context, resolveAsUsual) {
    if (specifier !== MISPLACED) return resolveAsUsual(specifier, context);
    return { shortCircuit: true, format: "module", url: `${HOLDER}/node_modules/${MISPLACED}/lib/index.js` };
  },
});
