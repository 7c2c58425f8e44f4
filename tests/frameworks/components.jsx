// Components of every kind, with a marker in each place that `observe` must keep to itself.

import { Component, createContext, forwardRef, memo, useState } from "react";
import { createPortal } from "react-dom";
import { createRoot } from "react-dom/client";

const MARKER = "zq9marker";
const Session = createContext(null);
Session.displayName = "Session";

const MemoRow = memo(function Row({ order, onRemove }) {
  return (
    <li>
      <button type="button" onClick={onRemove}>
        Remove {order.title}
      </button>
    </li>
  );
});

const Search = forwardRef(function Field({ text }, ref) {
  return <input ref={ref} aria-label="Frozen" value={text} />;
});

class Clock extends Component {
  state = { pin: 908172, running: true };
  render() {
    return <p>Noon</p>;
  }
}

function Drawer() {
  return (
    <div hidden>
      <Clock />
    </div>
  );
}

function Menu() {
  return createPortal(<button type="button">In a portal</button>, document.body);
}

function Orders() {
  const [orders, setOrders] = useState(
    Array.from({ length: 30 }, (_, id) => ({ id, title: `order ${id}`, token: MARKER })),
  );
  const remove = (order) => setOrders(orders.filter((other) => other !== order));
  return (
    <ul>
      {orders.map((order) => (
        <MemoRow key={MARKER + order.id} order={order} onRemove={() => remove(order)} />
      ))}
    </ul>
  );
}

function Checkout() {
  return (
    <>
      <form onSubmit={(event) => event.preventDefault()}>
        <input aria-label="Note" />
        <button type="submit">Pay</button>
        <button type="button">Apply coupon</button>
      </form>
      <form>
        <button type="submit">Subscribe</button>
      </form>
      <a href="/help">Help</a>
      <button type="button" disabled>
        Later
      </button>
      <nav onClickCapture={() => {}}>
        <Menu />
      </nav>
    </>
  );
}

function Shop() {
  const [session] = useState({
    token: MARKER,
    byMail: { [`${MARKER}@example.com`]: true },
    byName: { alice: { age: 908172 }, bob: { age: 1 } },
  });
  return (
    <Session.Provider value={session}>
      <Checkout />
      <Search text="" />
      <Clock />
      <Drawer />
      <Orders />
    </Session.Provider>
  );
}

createRoot(document.getElementById("app")).render(<Shop />);
