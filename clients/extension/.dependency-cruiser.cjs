// The layers of the extension. Each list runs from the bottom up: a folder may import only itself
// and those before it. No file may be in an import cycle, and imports of types count too.

const LAYERS = {
  background: [
    "lib",
    "platform",
    "state",
    "privacy",
    "permissions",
    "crossing",
    "view",
    "files",
    "tab",
    "evidence",
    "engine",
    "steps",
    "runs",
    "handlers",
    "relay",
  ],
  "background/engine": [
    "targets",
    "batch",
    "receipt",
    "consent",
    "writes",
    "navigation",
    "history",
    "input",
  ],
  "background/steps": ["fields", "dragging", "rows"],
  content: [
    "lib",
    "visibility",
    "privacy",
    "editors",
    "tree",
    "watch",
    "input",
    "person",
    "navigation",
    "fields",
    "inspect",
    "react",
  ],
};

/** The files directly in `parent` are its top layer. A folder that is not listed cannot be used. */
function layerRules([parent, folders]) {
  const inAnyOf = (names) => `^${parent}/(${names.join("|")})/`;
  return [
    ...folders.map((folder, index) => ({
      name: `layers of ${parent}`,
      from: { path: inAnyOf([folder]) },
      to: { path: `^${parent}/`, pathNot: inAnyOf(folders.slice(0, index + 1)) },
    })),
    {
      name: `folder missing from the layers of ${parent}`,
      from: {},
      to: { path: `^${parent}/[^/]+/`, pathNot: inAnyOf(folders) },
    },
  ];
}

const rules = [
  { name: "import cycle", from: {}, to: { circular: true } },
  {
    name: "the parts share only protocol/",
    from: { path: "^(content|reader|protocol|ui)/" },
    to: { path: "^(background|content|reader|ui)/", pathNot: "^$1/" },
  },
  // It may import content/, for the types of the calls that it makes there.
  {
    name: "the worker does not import its pages",
    from: { path: "^background/" },
    to: { path: "^(reader|ui)/" },
  },
  ...Object.entries(LAYERS).flatMap(layerRules),
];

module.exports = {
  forbidden: rules.map((rule) => ({ ...rule, severity: "error" })),
  options: {
    parser: "swc",
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "default"] },
  },
};
