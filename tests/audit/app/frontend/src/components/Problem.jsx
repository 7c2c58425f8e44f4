export function Problem({ error }) {
  return error ? <p role="alert">{error.message}</p> : null;
}
