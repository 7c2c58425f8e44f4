// Runs in the page's own world, where a framework leaves its marks. It uses nothing from outside.

export interface Probe {
  /** It has an element that apps mount on, such as `#root`. */
  hasMount: boolean;
  /** It shows nothing at all. */
  isBlank: boolean;
  /** It shows a few words at most, as the placeholder of an app does. */
  isBare: boolean;
  /** Its markup says that a framework made it on the server. */
  isServerRendered: boolean;
  /** It has buttons that only a script can give a meaning, and no framework has touched them. */
  hasIdleButtons: boolean;
  /** Only the debugger knows. */
  hasListeners?: boolean;
  /** One layer fills the view, over every control. */
  isCovered: boolean;
  /** It asks for a password or an account, and little else. */
  hasSignInForm: boolean;
}

export function probePage(listenersOf?: (target: EventTarget) => object): Probe {
  const mount = document.querySelector(
    "#root, #app, #__next, #__nuxt, #___gatsby, app-root, [data-reactroot], [data-server-rendered]",
  );
  const scope = mount ?? document.body ?? document.documentElement;
  const isShown = (element: Element) => element.checkVisibility({ visibilityProperty: true });
  const controlsIn = (root: ParentNode) =>
    [...root.querySelectorAll("button, a[href], input, select, textarea, [role=button]")]
      .slice(0, 300)
      .filter(isShown);
  const controls = controlsIn(scope);
  const text = ((scope as HTMLElement).innerText ?? "").slice(0, 20_000);

  const around = new Set<EventTarget>([document, window]);
  for (const control of controls)
    for (let at: Element | null = control; at; at = at.parentElement) around.add(at);
  const hasFramework = [...around].some((target) => {
    if (!(target instanceof HTMLElement)) return false;
    // A form's own keys are its fields.
    const hasMarks = Object.keys(target).some((key) => !/^\d+$/.test(key));
    return hasMarks || !!target.onclick || !!target.onsubmit;
  });
  const needsScript = (control: Element) =>
    control.matches("button:not([popovertarget], [commandfor]), [role=button]:not(a)") &&
    !control.closest("form[action], form[method]");
  const hasClickListener = (target: EventTarget) =>
    Object.keys(listenersOf?.(target) ?? {}).some((type) =>
      /click|submit|mouse|pointer/.test(type),
    );

  const layerOver = (control: Element) => {
    const { x, y, width, height } = control.getBoundingClientRect();
    const hit = document.elementFromPoint(x + width / 2, y + height / 2);
    for (let at = hit; at && !at.contains(control); at = at.parentElement) {
      const box = at.getBoundingClientRect();
      if (box.width >= innerWidth * 0.9 && box.height >= innerHeight * 0.9) return "covered";
    }
    return hit ? "free" : "out of view";
  };
  const hits = controlsIn(document).slice(0, 60).map(layerOver);

  const serverMarks =
    "#__next, #__NEXT_DATA__, #__nuxt, #___gatsby, [data-reactroot], [data-server-rendered], [ng-server-context]";
  const hasPicture = scope.querySelector("img, svg, canvas, video, iframe, embed, object");
  const hasShadow = [scope, ...scope.querySelectorAll("*")]
    .slice(0, 50)
    .some((each) => each.shadowRoot);
  const isBare = text.trim().length <= 40 && !controls.length && !hasPicture && !hasShadow;
  const isSignInField = (field: HTMLInputElement) => {
    const fields = controlsIn(field.form ?? document).filter((each) => each.matches(":read-write"));
    const passwords = fields.filter((each) => each.matches("[type=password]"));
    return isShown(field) && fields.length <= 3 && passwords.length <= 1;
  };
  const credentials = document.querySelectorAll<HTMLInputElement>(
    "input[type=password]:not([autocomplete~=new-password]), input[autocomplete~=username]",
  );
  return {
    hasMount: !!mount,
    isBlank: isBare && !text.trim(),
    isBare,
    isServerRendered: !!document.querySelector(serverMarks),
    hasIdleButtons: !hasFramework && controls.some(needsScript),
    hasListeners: listenersOf && [...around].some(hasClickListener),
    isCovered: hits.includes("covered") && !hits.includes("free"),
    hasSignInForm: [...credentials].slice(0, 10).some(isSignInField),
  };
}
