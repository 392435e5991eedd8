import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Build elements with h(), so that a player's name stays text.",
}));

export default [
  { ignores: ["azul_table/bundled"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-restricted-properties": [2, ...MARKUP] },
  },
  { files: ["tests/**", "bundle.js"], languageOptions: { globals: globals.node } },
];
