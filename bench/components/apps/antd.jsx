import { Button, DatePicker, Dropdown, Form, Input, Modal, Select, Table, Tabs } from "antd";
import dayjs from "dayjs";
import { useState } from "react";
import { createRoot } from "react-dom/client";
import * as data from "./data.js";

const { keep } = data;
const columns = [
  { dataIndex: "id", title: "Number" },
  { dataIndex: "amount", title: "Amount", sorter: (one, other) => one.amount - other.amount },
  {
    title: "Action",
    render: ({ id }) => <Button onClick={() => keep("approved", id)}>Approve</Button>,
  },
];

function Choice({ label, name, options, ...rest }) {
  return (
    <Form.Item label={label} name={name}>
      <Select
        options={options.map((value) => ({ value, disabled: value === data.closedPlan }))}
        onChange={(value) => keep(name, value)}
        {...rest}
      />
    </Form.Item>
  );
}

function Rename() {
  const [open, setOpen] = useState(false);
  const save = ({ name }) => {
    keep("name", name);
    setOpen(false);
  };
  const [form] = Form.useForm();
  return (
    <>
      <Button onClick={() => setOpen(true)}>Rename</Button>
      <Modal
        title="Rename the project"
        open={open}
        okText="Save"
        onOk={form.submit}
        onCancel={() => setOpen(false)}
      >
        <Form form={form} initialValues={{ name: "Draft" }} onFinish={save}>
          <Form.Item label="New name" name="name">
            <Input />
          </Form.Item>
          <Choice label="Owner" name="owner" options={data.topics} />
        </Form>
      </Modal>
    </>
  );
}

createRoot(document.getElementById("app")).render(
  <div style={{ width: 600 }}>
    <Form initialValues={{ date: dayjs(data.firstDay) }}>
      <Choice label="Plan" name="plan" options={data.plans} />
      <Choice label="Topics" name="topics" options={data.topics} mode="multiple" />
      <Choice label="City" name="city" options={data.cities} showSearch />
      <Form.Item label="Start date" name="date">
        <DatePicker
          disabledDate={(day) => day.year() > data.lastYear}
          onChange={(day) => keep("date", day?.format("YYYY-MM-DD"))}
        />
      </Form.Item>
    </Form>
    <Rename />
    <Dropdown
      menu={{
        items: data.actions.map((key) => ({ key, label: key })),
        onClick: ({ key }) => keep("action", key),
      }}
    >
      <Button>More</Button>
    </Dropdown>
    <Tabs
      items={data.tabs.map((key) => ({ key, label: key }))}
      onChange={(key) => keep("tab", key)}
    />
    <Table
      rowKey="id"
      dataSource={data.invoices}
      columns={columns}
      rowSelection={{ onChange: (ids) => keep("selected", ids) }}
      onChange={(_page, _filters, { field }) => keep("sorted", field)}
    />
  </div>,
);
