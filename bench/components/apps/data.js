// What every app shows, and the state that the benchmark scores.

export const plans = ["Free", "Team", "Team Plus", "Enterprise"];
export const closedPlan = "Enterprise";
export const topics = ["Design", "Finance", "Legal", "Sales"];
export const cities = [
  ...Array.from({ length: 200 }, (_, index) => `Harbour ${index + 1}`),
  "Lisbon Falls",
  "Lisbon",
  "Lisburn",
];
export const firstDay = "2031-04-10";
export const lastYear = 2031;
export const actions = ["Duplicate", "Archive", "Archive all"];
export const tabs = ["Overview", "Billing", "Members"];
export const invoices = Array.from({ length: 30 }, (_, index) => ({
  id: `INV-${101 + index}`,
  amount: ((index * 37) % 90) + 10,
}));

window.state = {};

export function keep(name, value) {
  window.state[name] = value;
}
