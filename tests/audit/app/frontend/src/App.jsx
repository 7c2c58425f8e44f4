import { useState } from "react";
import { getMe, signOut } from "./api/auth.js";
import { getToken } from "./api/client.js";
import { Notifications } from "./components/Notifications.jsx";
import { SearchBox } from "./components/SearchBox.jsx";
import { useQuery } from "./hooks.js";
import { Link, usePath } from "./router.jsx";
import { Members } from "./views/Members.jsx";
import { Project } from "./views/Project.jsx";
import { Projects } from "./views/Projects.jsx";
import { Reports } from "./views/Reports.jsx";
import { Settings } from "./views/Settings.jsx";
import { SignIn } from "./views/SignIn.jsx";

function View() {
  const [, section, id] = usePath().split("/");
  if (section === "projects" && id) return <Project id={id} />;
  if (section === "members") return <Members />;
  if (section === "reports") return <Reports />;
  if (section === "settings") return <Settings />;
  return <Projects />;
}

function Layout({ onSignedOut }) {
  const me = useQuery(getMe);
  return (
    <>
      <header>
        <strong>Planner</strong>
        <span>{me.data?.email}</span>
        <button type="button" onClick={() => signOut().finally(onSignedOut)}>
          Sign out
        </button>
      </header>
      <nav>
        <Link to="/">Projects</Link>
        <Link to="/members">Members</Link>
        <Link to="/reports">Reports</Link>
        <Link to="/settings">Settings</Link>
      </nav>
      <Notifications />
      <SearchBox />
      <main>
        <View />
      </main>
    </>
  );
}

export function App() {
  const [signedIn, setSignedIn] = useState(Boolean(getToken()));
  if (!signedIn) return <SignIn onSignedIn={() => setSignedIn(true)} />;
  return <Layout onSignedOut={() => setSignedIn(false)} />;
}
