// How far a change can restyle a page. A rule reaches beyond what is inside the changed element
// only by a sibling combinator, a position, or `:has()`. Each answer errs towards "it can".

const POSITION = /^:(nth|first|last|only)-/;
const TAKES_SELECTORS = /^:(is|where|not|-webkit-any)$/;
// A string, an escape, an attribute, a pseudo-class with its opening bracket, or one character.
const TOKEN =
  /\\(?:[\da-f]{1,6} ?|.)|\[(?:"(?:\\.|[^"\\])*"|\\.|[^\]])*\]|"(?:\\.|[^"\\])*"|::?[\w-]+\(?|./gis;
// These make a style depend on layout, on text, or on siblings that no selector names.
const UNBOUNDED = /@container|container(-type)?:|sibling-(index|count)|:dir\(/;

/** A compound selector, such as `li.done:hover`. */
interface Compound {
  /** Without its pseudo-classes, so it matches whatever the whole one can come to match. */
  base: string;
  pseudos: string[];
}

export function hasUnboundedReach(css: string): boolean {
  return UNBOUNDED.test(css);
}

export class Reach {
  /** The bases of the compounds, by what they depend on. */
  private readonly bases = new Map<string, Set<string>>();
  private readonly lists = new Map<string, string>();
  private insideHas = "";

  constructor(selectors: string[]) {
    for (const selector of selectors)
      if (/[:+~]/.test(selector)) this.parse((selector.match(TOKEN) ?? []).reverse());
  }

  /** Whether a rule may go by this state of the element, such as `:hover`. */
  goesByState(element: Element, state: string): boolean {
    return this.matches(element, state.replace(/\(.*/s, ""));
  }

  goesBySiblings(element: Element): boolean {
    return this.matches(element, "siblings");
  }

  /** Whether a rule may go by what is in the element or after it, or by that state of those. */
  goesByContent(element: Element, state = ""): boolean {
    // `&` stands for another selector, which may name any state.
    const isAsked = this.insideHas.includes(state) || this.insideHas.includes("&");
    return isAsked && this.matches(element, ":has");
  }

  /** Whether `:has()` may ask about the elements after its own. */
  get looksAhead(): boolean {
    return /[+~&]/.test(this.insideHas);
  }

  private matches(element: Element, cause: string): boolean {
    const bases = this.bases.get(cause);
    if (!bases) return false;
    if (!this.lists.has(cause)) this.lists.set(cause, `:is(${[...bases].join()})`);
    return element.matches(this.lists.get(cause) as string);
  }

  /**
   * Takes a list of selectors off the end of `tokens`. In brackets, the last compound of each is
   * about the same element as `outer`.
   */
  private parse(tokens: string[], outer?: Compound): void {
    let compound: Compound = { base: "", pseudos: [] };
    const end = (isLast: boolean) => {
      if (isLast && outer) outer.pseudos.push(...compound.pseudos);
      else this.add(compound);
      compound = { base: "", pseudos: [] };
    };
    for (let token = tokens.pop(); token && token !== ")"; token = tokens.pop()) {
      if (token.startsWith(":")) this.parsePseudo(token, tokens, compound);
      else if (/^[ ,>+~]$/.test(token)) {
        if (compound.base || compound.pseudos.length) end(token === ",");
        if (token === "+" || token === "~") compound.pseudos.push("siblings");
        while (tokens.at(-1) === " ") tokens.pop();
      } else compound.base += token;
    }
    end(true);
  }

  private parsePseudo(token: string, tokens: string[], compound: Compound): void {
    const name = token.replace("(", "").toLowerCase();
    compound.pseudos.push(POSITION.test(name) ? "siblings" : name);
    // What follows is about an element in another tree, which the base does not describe.
    if (name === "::part" || name === "::slotted") compound.base += "|";
    if (!token.endsWith("(")) return;
    if (TAKES_SELECTORS.test(name)) return void this.parse(tokens, compound);
    const before = [...tokens];
    this.parse(tokens);
    if (name === ":has") this.insideHas += before.slice(tokens.length).reverse().join("");
  }

  private add({ base, pseudos }: Compound): void {
    // `matches` knows neither namespaces nor the rule that `&` stands for.
    const usable = base && !/[|&]/.test(base) ? base : "*";
    for (const cause of pseudos)
      this.bases.set(cause, (this.bases.get(cause) ?? new Set()).add(usable));
  }
}
