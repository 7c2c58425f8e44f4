// The style sheets of a document. A script can change them with no mutation and no event, so they
// are compared by their text.

// Writing out this much CSS costs about a fifth of reading an element.
const CHARACTERS_PER_ELEMENT = 150;
const CHARACTERS_ALWAYS_COMPARED = 50_000;

export type Root = Document | ShadowRoot;

export interface Sheets {
  /** Equal, item by item, for as long as no rule has changed. */
  state: unknown[];
  readable: CSSStyleSheet[];
  text: string;
  /** Some are another origin's. The page cannot read or change their rules either. */
  hasUnreadable: boolean;
}

const lastLengths = new WeakMap<CSSStyleSheet, number>();

/** Nothing if comparing them would save little over reading that many elements again. */
export function readSheets(roots: Root[], elements: number): Sheets | undefined {
  const applied = roots.map((root) => [...root.styleSheets, ...root.adoptedStyleSheets]);
  const distinct = new Set(applied.flat());
  const sheets: Sheets = { state: [], readable: [], text: "", hasUnreadable: false };
  for (const own of applied) sheets.state.push(own.length, ...own);
  let room = CHARACTERS_ALWAYS_COMPARED + elements * CHARACTERS_PER_ELEMENT;
  if ([...distinct].reduce((sum, sheet) => sum + (lastLengths.get(sheet) ?? 0), 0) > room) return;
  // A set's iterator also visits what is added on the way.
  for (const sheet of distinct) {
    const rules = rulesOf(sheet);
    let text = "";
    for (const rule of rules ?? []) {
      text += rule.cssText;
      if (rule instanceof CSSImportRule && rule.styleSheet) distinct.add(rule.styleSheet);
      if (text.length > room) break;
    }
    lastLengths.set(sheet, text.length);
    room -= text.length;
    if (room < 0) return;
    if (rules) sheets.readable.push(sheet);
    else sheets.hasUnreadable = true;
    sheets.state.push(sheet, sheet.disabled, sheet.media.mediaText, !rules, text);
    sheets.text += text;
  }
  return sheets;
}

function rulesOf(sheet: CSSStyleSheet): CSSRuleList | undefined {
  try {
    return sheet.cssRules;
  } catch (error) {
    // Firefox also refuses a sheet that is still loading.
    if (!/^(Security|InvalidAccess)Error$/.test((error as Error).name)) throw error;
  }
}

/** Those of all rules, however deeply they are nested. */
export function selectorsOf({ readable }: Sheets): string[] {
  const selectors: string[] = [];
  const collect = (rules: CSSRuleList): void => {
    for (const rule of rules) {
      const { selectorText, start, end, cssRules } = rule as CSSStyleRule & CSSScopeRule;
      selectors.push(...[selectorText, start, end].filter((text) => typeof text === "string"));
      if (cssRules) collect(cssRules);
    }
  };
  for (const sheet of readable) collect(sheet.cssRules);
  return selectors;
}
