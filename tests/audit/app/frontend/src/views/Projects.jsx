import { useState } from "react";
import { archiveProject, deleteProject, listProjects } from "../api/projects.js";
import { NewProjectDialog } from "../components/NewProjectDialog.jsx";
import { Problem } from "../components/Problem.jsx";
import { RowMenu } from "../components/RowMenu.jsx";
import { useAction, useQuery } from "../hooks.js";
import { Link } from "../router.jsx";

export function Projects() {
  const projects = useQuery(listProjects);
  const [creating, setCreating] = useState(false);
  const [run, error] = useAction();

  const archive = (project) => run(() => archiveProject(project.id).then(projects.reload));
  function remove(project) {
    if (confirm(`Delete ${project.name}?`))
      run(() => deleteProject(project.id).then(projects.reload));
  }

  return (
    <>
      <h1>Projects</h1>
      <button type="button" onClick={() => setCreating(true)}>
        New project
      </button>
      <Problem error={error ?? projects.error} />
      <table>
        <thead>
          <tr>
            <th>Name</th>
            <th>Owner</th>
            <th>Actions</th>
          </tr>
        </thead>
        <tbody>
          {projects.data?.map((project) => (
            <tr key={project.id}>
              <td>
                <Link to={`/projects/${project.id}`}>{project.name}</Link>
              </td>
              <td>{project.owner_email}</td>
              <td>
                <RowMenu
                  label={`Actions for ${project.name}`}
                  items={{ Archive: () => archive(project), Delete: () => remove(project) }}
                />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {creating && (
        <NewProjectDialog onCreated={projects.reload} onClose={() => setCreating(false)} />
      )}
    </>
  );
}
