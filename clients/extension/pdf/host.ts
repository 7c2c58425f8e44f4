// A service worker cannot start a thread, so this unseen page does. Closing it ends the thread.

new Worker("reader.js", { type: "module" });
