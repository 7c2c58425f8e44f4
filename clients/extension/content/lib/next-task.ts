/**
 * Runs `work` after the present event, and after what frameworks have put off to a task of their
 * own. A background tab slows its timers, but not its messages.
 */
export function inNextTask(work: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    work();
  };
  port2.postMessage(null);
}
