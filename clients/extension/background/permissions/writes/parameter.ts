// A request's query, headers and body are all read into one form: a tree of parameters.

export type Parameter = Leaf | Group;

export interface Leaf {
  /** Empty for an item of a list, and for a body that has no parts. */
  name: string;
  value: string;
  /** What stands for it in a kind, where its protocol settles that. */
  identity?: string;
  /** It is an editor's document. */
  isTyped?: boolean;
  /** A person seldom needs to see it. */
  isMinor?: boolean;
}

export interface Group {
  name: string;
  children: Parameter[];
}

/** A leaf with its place, such as `items[0].price`. An item of a list has the list's name. */
export interface Field extends Leaf {
  path: string;
  leaf: Leaf;
}

/** Stands in a kind for a value that may be anything. */
export const ANY = "\0";
export const MAX_DEPTH = 24;
export const MAX_PARAMETERS = 5000;
export const MAX_NAME_LENGTH = 200;

export function flatten(parameters: Parameter[], prefix = "", listName = ""): Field[] {
  return parameters.flatMap((parameter, index) => {
    const { name } = parameter;
    const step = name ? `${prefix && "."}${name}` : parameters.length > 1 ? `[${index}]` : "";
    const path = prefix + step;
    return "children" in parameter
      ? flatten(parameter.children, path, name || listName)
      : [{ ...parameter, name: name || listName, path, leaf: parameter }];
  });
}

/** `user[firstName]` has the words user, first and name. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").toLowerCase();
  return spaced.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** For sorting. A form has many counts and switches that are 0, and they say the least. */
export function zerosLast(a: Leaf, b: Leaf): number {
  return Number(a.value === "0") - Number(b.value === "0");
}
