import { useAction } from "../hooks.js";
import { Problem } from "./Problem.jsx";

export function Form({ label, submit, onSubmit, children }) {
  const [run, error] = useAction();
  function handleSubmit(event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.currentTarget));
    run(() => onSubmit(values));
  }
  return (
    <form aria-label={label} onSubmit={handleSubmit}>
      {children}
      <button type="submit">{submit}</button>
      <Problem error={error} />
    </form>
  );
}

export function Field({ label, ...input }) {
  return (
    <label>
      {label} <input {...input} />
    </label>
  );
}

export function Select({ label, options, ...select }) {
  return (
    <label>
      {label}{" "}
      <select {...select}>
        {options.map(([value, text]) => (
          <option key={value} value={value}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}
