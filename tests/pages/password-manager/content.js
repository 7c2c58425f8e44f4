// Puts a frame of this extension into the page, which makes Chromium refuse and end debugger sessions.
addEventListener("offer-passwords", () => {
  const menu = document.createElement("iframe");
  menu.src = chrome.runtime.getURL("menu.html");
  menu.style = "position: fixed; right: 0; bottom: 0; width: 100px; height: 50px";
  menu.onload = () => dispatchEvent(new Event("passwords-offered"));
  document.documentElement.append(menu);
});
