import { getPreferences, savePreferences } from "../api/preferences.js";
import { Field, Form, Select } from "../components/Form.jsx";
import { Problem } from "../components/Problem.jsx";
import { useQuery } from "../hooks.js";

const DIGESTS = [
  ["never", "Never"],
  ["daily", "Daily"],
  ["weekly", "Weekly"],
];

export function Settings() {
  const { data, error, reload } = useQuery(getPreferences);
  const save = (values) => savePreferences(values).then(reload);
  return (
    <>
      <h1>Settings</h1>
      <Problem error={error} />
      {data && (
        <Form label="Preferences" submit="Save" onSubmit={save}>
          <Select label="Email digest" name="digest" options={DIGESTS} defaultValue={data.digest} />
          <Field
            label="Rows per page"
            name="pageSize"
            type="number"
            min="5"
            max="100"
            defaultValue={data.page_size}
            required
          />
        </Form>
      )}
    </>
  );
}
