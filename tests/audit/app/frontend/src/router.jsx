import { useSyncExternalStore } from "react";

function subscribe(onChange) {
  addEventListener("popstate", onChange);
  return () => removeEventListener("popstate", onChange);
}

export const usePath = () => useSyncExternalStore(subscribe, () => location.pathname);

export function Link({ to, children }) {
  const path = usePath();
  function follow(event) {
    event.preventDefault();
    history.pushState(null, "", to);
    dispatchEvent(new PopStateEvent("popstate"));
  }
  return (
    <a href={to} onClick={follow} aria-current={path === to ? "page" : undefined}>
      {children}
    </a>
  );
}
