// A terminal with a shell that only echoes. `window.ran` holds the commands that it was given.
import { Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";

const terminal = new Terminal({ rows: 6 });
let line = "";
window.ran = [];
terminal.open(document.getElementById("app"));
terminal.write("$ ");
terminal.onData((data) => {
  if (data === "\r") window.ran.push(line);
  line = data === "\r" ? "" : line + data;
  terminal.write(data === "\r" ? "\r\n$ " : data);
});
