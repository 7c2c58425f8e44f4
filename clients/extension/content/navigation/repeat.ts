// Repeats a navigation that we cancelled, once it is allowed.

/** The page's handlers for a click have run, and must not run twice. */
export function repeaterOf(event: NavigateEvent): () => void {
  const { destination, navigationType, formData, sourceElement } = event;
  if (formData) return () => resubmit(sourceElement);
  if (navigationType === "reload") return () => location.reload();
  const { url } = destination;
  if (!sourceElement)
    return () => (navigationType === "replace" ? location.replace(url) : location.assign(url));
  const link = Object.assign(document.createElement("a"), { href: url, target: "_self" });
  for (const name of ["rel", "referrerpolicy"])
    link.setAttribute(name, (formOf(sourceElement) ?? sourceElement).getAttribute(name) ?? "");
  return () => link.click();
}

/** As a form, so that a POST never becomes a GET. `source` is the form or its button. */
export function resubmit(source: Element | null): void {
  const { submit, requestSubmit } = HTMLFormElement.prototype;
  const form = formOf(source);
  if (form === source) submit.call(form);
  else requestSubmit.call(form, source as HTMLElement);
}

export function formOf(element: Element | null): HTMLFormElement | undefined {
  if (element instanceof HTMLFormElement) return element;
  return (element as HTMLButtonElement | null)?.form ?? undefined;
}
