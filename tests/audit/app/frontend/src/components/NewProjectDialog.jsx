import { useEffect, useRef } from "react";
import { createProject } from "../api/projects.js";
import { Field, Form, Select } from "./Form.jsx";

const VISIBILITIES = [
  ["", "Choose…"],
  ["private", "Private"],
  ["team", "Team"],
  ["public", "Public"],
];

export function NewProjectDialog({ onCreated, onClose }) {
  const dialog = useRef();
  useEffect(() => dialog.current.showModal(), []);
  async function create(values) {
    await createProject(values);
    onCreated();
    onClose();
  }
  return (
    <dialog ref={dialog} aria-label="New project" onClose={onClose}>
      <Form label="Project details" submit="Create" onSubmit={create}>
        <Field label="Name" name="name" required />
        <Field label="Owner" name="owner" type="email" required />
        <Field label="Seats" name="seats" type="number" min="1" max="50" required />
        <Select label="Visibility" name="visibility" options={VISIBILITIES} required />
        <Field label="Description" name="description" />
      </Form>
      <button type="button" onClick={onClose}>
        Cancel
      </button>
    </dialog>
  );
}
