import { useState } from "react";
import { getProgress, getSummary, getWorkload } from "../api/reports.js";
import { Problem } from "../components/Problem.jsx";
import { useQuery } from "../hooks.js";

const REPORTS = {
  Summary: getSummary,
  Progress: getProgress,
  Workload: () => getWorkload("hours"),
};

function Figures({ load }) {
  const report = useQuery(load);
  return (
    <div role="tabpanel">
      <Problem error={report.error} />
      {Object.entries(report.data ?? {}).map(([name, value]) => (
        <p key={name}>
          {name}: {value}
        </p>
      ))}
    </div>
  );
}

export function Reports() {
  const [tab, setTab] = useState("Summary");
  return (
    <>
      <h1>Reports</h1>
      <div role="tablist">
        {Object.keys(REPORTS).map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === tab}
            onClick={() => setTab(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <Figures key={tab} load={REPORTS[tab]} />
    </>
  );
}
