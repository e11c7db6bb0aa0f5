import { defineConfig } from "vite";

// One script and one style sheet, so that an exported page can hold them whole.
export default defineConfig({
  oxc: { jsx: { importSource: "preact" } },
  define: { "process.env.NODE_ENV": '"production"' },
  build: {
    outDir: "../src/loregraph/surfaces/explorer/built",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
    lib: {
      entry: "src/main.tsx",
      formats: ["iife"],
      name: "explorer",
      fileName: () => "explorer.js",
      cssFileName: "explorer",
    },
  },
});
