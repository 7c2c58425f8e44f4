// An application's own scheme leaves this page standing, so it says how things ended.
const ENDINGS = {
  allowed: "Allowed. You can go back to the app.",
  denied: "Denied. The agent got no access.",
  gone: "This request has ended.",
};

async function currentState() {
  try {
    const signal = AbortSignal.timeout(10_000);
    return (await (await fetch(`${location.pathname}/state`, { signal })).json()).state;
  } catch {
    return "waiting";
  }
}

let ending;
while (!ending) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  ending = ENDINGS[await currentState()];
}
document.getElementById("instructions").hidden = true;
document.getElementById("status").textContent = ending;
location.replace(location.pathname);
