import {
  Autocomplete,
  Button,
  Dialog,
  DialogActions,
  DialogContent,
  DialogTitle,
  Menu,
  MenuItem,
  Stack,
  Tab,
  Tabs,
  TextField,
} from "@mui/material";
import { DataGrid } from "@mui/x-data-grid";
import { DatePicker, LocalizationProvider } from "@mui/x-date-pickers";
import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import dayjs from "dayjs";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import * as data from "./data.js";

const { keep } = data;
const columns = [
  { field: "id", headerName: "Number" },
  { field: "amount", headerName: "Amount", width: 160 },
  {
    field: "action",
    headerName: "Action",
    renderCell: ({ id }) => <Button onClick={() => keep("approved", id)}>Approve</Button>,
  },
];

function Choice({ label, name, options, multiple = false }) {
  return (
    <TextField
      select
      label={label}
      defaultValue={multiple ? [] : ""}
      slotProps={{ select: { multiple } }}
      onChange={(event) => keep(name, event.target.value)}
    >
      {options.map((option) => (
        <MenuItem key={option} value={option} disabled={option === data.closedPlan}>
          {option}
        </MenuItem>
      ))}
    </TextField>
  );
}

function Rename() {
  const [open, setOpen] = useState(false);
  const [name, setName] = useState("Draft");
  const save = () => {
    keep("name", name);
    setOpen(false);
  };
  return (
    <>
      <Button onClick={() => setOpen(true)}>Rename</Button>
      <Dialog open={open} onClose={() => setOpen(false)}>
        <DialogTitle>Rename the project</DialogTitle>
        <DialogContent>
          <TextField
            label="New name"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <Choice label="Owner" name="owner" options={data.topics} />
        </DialogContent>
        <DialogActions>
          <Button onClick={save}>Save</Button>
        </DialogActions>
      </Dialog>
    </>
  );
}

function Actions() {
  const [anchor, setAnchor] = useState(null);
  const run = (action) => {
    keep("action", action);
    setAnchor(null);
  };
  return (
    <>
      <Button onClick={(event) => setAnchor(event.currentTarget)}>More</Button>
      <Menu anchorEl={anchor} open={!!anchor} onClose={() => setAnchor(null)}>
        {data.actions.map((action) => (
          <MenuItem key={action} onClick={() => run(action)}>
            {action}
          </MenuItem>
        ))}
      </Menu>
    </>
  );
}

function Sections() {
  const [tab, setTab] = useState(data.tabs[0]);
  const show = (_, name) => {
    keep("tab", name);
    setTab(name);
  };
  return (
    <Tabs value={tab} onChange={show}>
      {data.tabs.map((name) => (
        <Tab key={name} value={name} label={name} />
      ))}
    </Tabs>
  );
}

createRoot(document.getElementById("app")).render(
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Stack spacing={2} sx={{ width: 600 }}>
      <Choice label="Plan" name="plan" options={data.plans} />
      <Choice label="Topics" name="topics" options={data.topics} multiple />
      <Autocomplete
        options={data.cities}
        onChange={(_, city) => keep("city", city)}
        renderInput={(props) => <TextField {...props} label="City" />}
      />
      <DatePicker
        label="Start date"
        defaultValue={dayjs(data.firstDay)}
        maxDate={dayjs(`${data.lastYear}-12-31`)}
        onChange={(day, { validationError }) =>
          keep("date", validationError ? null : day?.format("YYYY-MM-DD"))
        }
      />
      <Rename />
      <Actions />
      <Sections />
      <DataGrid
        rows={data.invoices}
        columns={columns}
        checkboxSelection
        disableRowSelectionOnClick
        pageSizeOptions={[10]}
        initialState={{ pagination: { paginationModel: { pageSize: 10 } } }}
        onRowSelectionModelChange={({ ids }) => keep("selected", [...ids])}
        onSortModelChange={([sort]) => keep("sorted", sort?.field)}
      />
    </Stack>
  </LocalizationProvider>,
);
