// A service worker cannot start a thread, so this hidden page does. Closing it ends the thread. See
// test_an_endless_pdf_holds_up_nothing_else.

new Worker("thread.js", { type: "module" });
