import { useCallback, useEffect, useState } from "react";

/** Calls `load(argument)` on mount, and again on `reload`. */
export function useQuery(load, argument) {
  const [state, setState] = useState({});
  const reload = useCallback(
    () =>
      load(argument).then(
        (data) => setState({ data }),
        (error) => setState({ error }),
      ),
    [load, argument],
  );
  useEffect(() => {
    reload();
  }, [reload]);
  return { ...state, reload };
}

/** Runs an action, and keeps its error for display. */
export function useAction() {
  const [error, setError] = useState();
  async function run(action) {
    setError(undefined);
    try {
      await action();
    } catch (failure) {
      setError(failure);
    }
  }
  return [run, error];
}
