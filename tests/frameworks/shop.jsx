// The front end of tests/support/shop.py. Each button does one thing that can go wrong.

import { useEffect, useState } from "react";
import { createRoot, hydrateRoot } from "react-dom/client";

const settings = document.documentElement.dataset;

async function api(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path.startsWith("/") ? `/api${path}` : path, options);
  const answer = await response.json().catch((error) => {
    if (response.ok) throw error;
  });
  if (!response.ok) throw new Error(`The server said ${response.status}`);
  return answer;
}

function Shop() {
  const [orders, setOrders] = useState([]);
  const [toast, setToast] = useState("");
  const [isCovered, setCovered] = useState(false);
  const [customer, setCustomer] = useState({ name: "Ann" });

  const attempt = (work) => async () => {
    setToast("");
    try {
      await work();
      setToast("Done");
    } catch (error) {
      console.error("Request failed:", error);
      setToast("Something went wrong");
    }
  };
  const list = (path) => attempt(async () => setOrders((await api(path)).items));

  useEffect(() => {
    api("/orders").then(({ items }) => setOrders(items));
    api("/profile").then(setCustomer);
    navigator.sendBeacon("/analytics/collect");
    fetch(`${settings.closed}/track`, { method: "POST" }).catch(() => {});
    const timer = setInterval(() => api("/notifications"), 700);
    return () => clearInterval(timer);
  }, []);

  const buttons = {
    Refresh: list("/orders"),
    Order: attempt(() => api("/orders", { product: "Tea", quantity: 2 })),
    "Order many": attempt(() => api("/orders", { product: "Tea", quantity: "many" })),
    Archive: list("/archive"),
    Checkout: attempt(() => api("/checkout", { total: 0 })),
    Refund: attempt(() => api("/refund", { order: 1 })),
    Stock: list(`${settings.closed}/api/stock`),
    Rates: list(`${settings.other}/api/orders`),
    Pay: attempt(() => api(`${settings.other}/api/orders`, { total: 1 })),
    Export: list("/export"),
    Invoices: list("/invoices"),
    Statement: list("/statement"),
    Search: list("/orders?product=coffee"),
    Report: list("/report"),
    Account: list("/account"),
    Wallet: list("/wallet"),
    Coupon: attempt(() => api("/coupon", { coupon: "SPRING" })),
    Total: () => setToast(orders[0].price.toFixed(2)),
    Address: () => setCustomer({ name: "Ann", showsAddress: true }),
    Live: () => new WebSocket(`ws://${location.host}/api/live`),
    Chat: () => {
      new WebSocket(`ws://${location.host}/api/chat`).onclose = ({ target }) => target.send("Hi");
    },
    Wish: attempt(async () => {
      await api(`${location.origin}/graphql`, { query: "mutation AddWish { addWish { id } }" });
      await api(`${location.origin}/graphql`, { query: "{ wishes { id } }" });
    }),
    // The same server, under a name that has no grant.
    Review: attempt(() => fetch(`//localhost:${location.port}/api/reviews`, { method: "POST" })),
    Sync: () => setCovered(true),
  };
  return (
    <main>
      <h1>Shop</h1>
      <img src="/missing-logo.png" alt="" />
      {Object.entries(buttons).map(([name, onClick]) => (
        <button type="button" key={name} onClick={onClick}>
          {name}
        </button>
      ))}
      {customer.showsAddress && <p>{customer.address.street}</p>}
      <ul>
        {orders.map(({ id, product }) => (
          <li key={id}>{product}</li>
        ))}
      </ul>
      {toast && <p role="status">{toast}</p>}
      {isCovered && <div style={{ position: "fixed", inset: 0 }} />}
    </main>
  );
}

function Counter() {
  const [count, setCount] = useState(0);
  return <button type="button" onClick={() => setCount(count + 1)}>{`Add ${count}`}</button>;
}

const root = document.getElementById("root");
if (settings.page === "shop") createRoot(root).render(<Shop />);
// The fault: a page whose name is misspelt is never hydrated.
if (settings.page === "basket") hydrateRoot(root, <Counter />);
