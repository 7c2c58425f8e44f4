name: Pay
origin: http://shop.test
steps:
  - {action: open_tab, url: /till}
  - {action: click, role: button, name: Pay}
  - {action: expect, text: Received}
