// Runs first in every page of the test site. A WebSocket carries everything, because an HTTP
// request would look to the extension like the page's own activity.
(serving) => {
  const now = Date.now;
  const id = `${serving}-${Math.random()}`;
  const unconfirmed = [];
  let count = 0;
  let socket;
  let leaving = false;

  const send = (message) => socket.send(JSON.stringify(message));
  const sendByBeacon = () => {
    if (unconfirmed.length > 0) navigator.sendBeacon("/__reports", `[${unconfirmed}]`);
  };

  async function answer({ question, expression }) {
    try {
      send({ type: "answer", question, value: await (0, eval)(expression) });
    } catch (error) {
      send({ type: "answer", question, error: String(error) });
    }
  }

  function connect() {
    socket = new WebSocket(`ws://${location.host}/__channel`);
    socket.onopen = () => {
      for (const report of unconfirmed) socket.send(report);
      send({ type: "hello", serving, url: location.href, top: window === top });
    };
    // Firefox closes it as a navigation begins, also one that ends as a download.
    socket.onclose = ({ target }) => {
      if (!leaving && target === socket) setTimeout(() => leaving || connect(), 100);
    };
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "confirm") unconfirmed.shift();
      else if (message.type === "ping") send({ type: "answer", question: message.question });
      else if (document.readyState !== "loading") answer(message);
      else addEventListener("DOMContentLoaded", () => answer(message), { once: true });
    };
  }

  window.report = (name, value = true) => {
    const report = JSON.stringify({ type: "report", id, number: count++, at: now(), name, value });
    unconfirmed.push(report);
    if (leaving) sendByBeacon();
    else if (socket.readyState === WebSocket.OPEN) socket.send(report);
  };

  addEventListener("pagehide", () => {
    leaving = true;
    sendByBeacon();
    socket.close();
  });
  addEventListener("pageshow", ({ persisted }) => {
    leaving = false;
    if (persisted) connect();
  });

  connect();
  document.currentScript.remove();
}
