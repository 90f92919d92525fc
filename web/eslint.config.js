import css from "@eslint/css";
import js from "@eslint/js";
import html from "@html-eslint/eslint-plugin";
import { defineConfig } from "eslint/config";
import globals from "globals";

export default defineConfig(
  {
    files: ["**/*.js"],
    extends: [js.configs.recommended],
    languageOptions: { globals: { ...globals.browser, ...globals.audioWorklet } },
    rules: {
      eqeqeq: "error",
      // Users' text must never become markup.
      "no-restricted-properties": ["error", { property: "innerHTML" }, { property: "insertAdjacentHTML" }],
    },
  },
  { files: ["page/needs.js"], languageOptions: { ecmaVersion: 5, sourceType: "script" } },
  {
    files: ["**/*.css"],
    language: "css/css",
    extends: [css.configs.recommended],
    // A browser that lacks a property only looks a little plainer.
    rules: { "css/use-baseline": "off" },
  },
  {
    files: ["**/*.html"],
    extends: [html.configs["flat/recommended"]],
    rules: { "@html-eslint/indent": ["error", 2], "@html-eslint/attrs-newline": "off" },
  },
);
