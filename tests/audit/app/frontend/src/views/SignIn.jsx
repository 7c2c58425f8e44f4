import { signIn } from "../api/auth.js";
import { Field, Form } from "../components/Form.jsx";

export function SignIn({ onSignedIn }) {
  const submit = ({ email, password }) => signIn(email, password).then(onSignedIn);
  return (
    <main>
      <h1>Planner</h1>
      <Form label="Account" submit="Sign in" onSubmit={submit}>
        <Field label="Email" name="email" type="email" autoComplete="username" required />
        <Field label="Password" name="password" type="password" required />
      </Form>
    </main>
  );
}
