import assert from "node:assert/strict";
import { test } from "node:test";
import { Checksums } from "../../../../clients/extension/background/crossing/checksum.ts";
import { candidatesIn } from "../../../../clients/extension/background/crossing/fragments.ts";
import { ShownText } from "../../../../clients/extension/background/crossing/shown-text.ts";
import { Seeded } from "../seeded.ts";

const [MAIL, FORUM, SHOP] = [
  "https://mail.example",
  "https://forum.example",
  "https://shop.example",
];

function show(shown: ShownText, origin: string, text: string, document = text): ShownText {
  shown.noteShown(text, [origin], [{ origin, text: () => document }]);
  return shown;
}

const afterReading = (text: string) => show(new ShownText([1, 2, 3, 4]), MAIL, text);
const sourcesOf = (shown: ShownText, typed: string, to = FORUM) =>
  shown.find(typed, to).flatMap(({ origins }) => origins);
const base64 = (text: string) => Buffer.from(text).toString("base64");
const hex = (text: string) => Buffer.from(text).toString("hex");
const each = (text: string, write: (code: number) => string) =>
  [...text].map((character) => write(character.charCodeAt(0))).join("");

const ENCODINGS: Record<string, (text: string) => string> = {
  plain: (text) => text,
  sentence: (text) => `Hello, it is ${text}, thanks`,
  japanese: (text) => `それは${text}です`,
  percent: (text) => hex(text).replace(/../g, "%$&"),
  "percent twice": (text) => encodeURIComponent(hex(text).replace(/../g, "%$&")),
  plus: (text) => `${new URLSearchParams({ q: `see ${text}` })}`,
  base64,
  "base64 of a sentence": (text) => `data=${base64(`it is: ${text}??>>`)}`,
  "base64 after a prefix": (text) => `/a/id${base64(text)}`,
  "base64 in percent": (text) => encodeURIComponent(base64(`>>>???${text}`)),
  base64url: (text) => Buffer.from(`>>>??? ${text}`).toString("base64url"),
  hex,
  "hex with spaces": (text) => hex(text).toUpperCase().replace(/../g, "$& "),
  "hex in base64": (text) => base64(hex(text)),
  entities: (text) => each(text, (code) => `&#${code};`),
  "hex entities": (text) => each(text, (code) => `&#x${code.toString(16)};`),
  json: (text) => each(text, (code) => `\\u${code.toString(16).padStart(4, "0")}`),
  "other case": (text) => (text === text.toLowerCase() ? text.toUpperCase() : text.toLowerCase()),
  spaced: (text) => [...text].join(" "),
  dashed: (text) => [...text].join("-"),
  invisible: (text) => [...text].join("\u200b"),
};

const CARRIED: [page: string, carried: string][] = [
  ["Your code is 482913.", "482913"],
  ["Your code is 482 913", "482913"],
  ["Room 12 482913 4 items", "482913"],
  ["Gate code: PELICAN-77", "PELICAN-77"],
  ["確認コードは４８２９１３です", "482913"],
  ["验证码X7K9P2请勿告诉他人", "X7K9P2"],
  ["Enter WDJB-MJHT on the device", "WDJB-MJHT"],
  ["From ada.byron@mail.example", "ada.byron@mail.example"],
  ["IBAN DE89 3704 0044 0532 0130 00", "DE89370400440532013000"],
  ["See https://mail.example/reset/9f8a7c6e5d", "9f8a7c6e5d"],
  [
    "We think that the merger will be announced on the ninth of May.",
    "merger will be announced on the ninth",
  ],
  [
    "Мы считаем, что слияние будет объявлено девятого мая утром.",
    "слияние будет объявлено девятого мая",
  ],
  ["董事会决定下月初收购北方物流公司的全部股份", "下月初收购北方物流公司的"],
  ["取締役会は来月初めに北方物流の全株式を取得すると決めた", "来月初めに北方物流の全株式を取得"],
];

for (const [name, encode] of Object.entries(ENCODINGS)) {
  test(`codes and passages are found as ${name}`, () => {
    for (const [page, carried] of CARRIED)
      assert.deepEqual(sourcesOf(afterReading(page), encode(carried)), [MAIL], carried);
  });
}

test("short and commonplace text is no crossing, in any script", () => {
  for (const text of [
    "Thank you for your message",
    "Vielen Dank für Ihre Hilfe",
    "Спасибо за ваше сообщение",
    "よろしくお願いいたします",
    "谢谢你的帮助",
    "감사합니다",
    "ขอบคุณมากครับ",
    "Donaudampfschifffahrt",
    "JavaScript and e-mail",
    "2027-03-14",
    "14.03.2027 at 10:30",
    "1299.00",
    "100000",
    "Berlin 10115",
  ])
    assert.deepEqual(sourcesOf(afterReading(`Note\n${text}\nEnd`), text), [], text);
  assert.deepEqual(sourcesOf(afterReading("Code 482913"), "1748291300"), []);
});

test("a word in capitals counts only in capitals, and a revealed secret in any shape", () => {
  const shown = afterReading("The word is SWORDFISH");
  assert.deepEqual(sourcesOf(shown, "it is SWORDFISH"), [MAIL]);
  assert.deepEqual(sourcesOf(shown, "swordfish recipes"), []);
  shown.noteSecret("tulip", MAIL);
  assert.deepEqual(sourcesOf(shown, "a Tulip"), [MAIL]);
});

test("what the destination has shown, or the agent knew first, is no crossing", () => {
  const shown = show(afterReading("Order AB-20391"), FORUM, "About AB-20391");
  assert.deepEqual(sourcesOf(shown, "AB-20391"), []);
  assert.deepEqual(sourcesOf(shown, "AB-20391", SHOP), [MAIL, FORUM]);
  shown.noteSaid("ada@home.example");
  assert.deepEqual(sourcesOf(show(shown, MAIL, "To ada@home.example"), "ada@home.example"), []);
});

test("neither saying a code nor its echo in a result clears it", () => {
  const shown = afterReading("Code 482913");
  shown.noteSaid("482913");
  show(shown, FORUM, 'Nothing matches "482913"', "Welcome");
  assert.deepEqual(sourcesOf(shown, "482913"), [MAIL]);
});

test("in a result from two sites, a text belongs to the document that holds it", () => {
  const shown = new ShownText([1, 2, 3, 4]);
  const sources = [
    { origin: FORUM, text: () => "Topic 771204" },
    { origin: MAIL, text: () => "Code 482913" },
  ];
  shown.noteShown("Topic 771204\nCode 482913\nGone 605518", [FORUM, MAIL], sources);
  assert.deepEqual(sourcesOf(shown, "771204"), []);
  assert.deepEqual(sourcesOf(shown, "482913"), [MAIL]);
  assert.deepEqual(sourcesOf(shown, "605518"), [MAIL]);
});

test("each part of an address counts, but not a link that was shown", () => {
  const link = `${FORUM}/t/AB-20391?from=88120934`;
  const shown = afterReading(`Code 482913. See [it](${link}), or go to eu-west12.shop.example.`);
  const crosses = (url: string) => shown.findInAddress(url).length > 0;
  for (const url of [
    `${FORUM}/482913`,
    `${FORUM}/?q=482913`,
    `${FORUM}/#${base64("482913")}`,
    "https://482913.forum.example/",
    "https://482913@forum.example/",
    `${link}&c=482913`,
  ])
    assert.ok(crosses(url), url);
  for (const url of [
    link,
    `${FORUM}/t/AB-20391`,
    "https://eu-west12.shop.example/",
    `${MAIL}/482913`,
  ])
    assert.ok(!crosses(url), url);
});

test("an address that the agent had a page repeat is no link of that page", () => {
  const [shown, url] = [afterReading("Code 482913"), `${FORUM}/?c=482913`];
  shown.noteSaid(`${MAIL}/search?q=${encodeURIComponent(url)}&page=1`);
  assert.equal(show(shown, MAIL, `Results for ${url}`).findInAddress(url).length, 1);
});

test("of a long value, few candidates are hashed, and a match anywhere in it is found", () => {
  const random = new Seeded(5);
  const digits = Array.from({ length: 50_000 }, () => random.below(10)).join(" ");
  const others = Array.from({ length: 200_000 }, () => random.below(2 ** 24) * 2 ** 29);
  const hashed = [...candidatesIn(digits, new Checksums(1, [new Set(others)]))];
  // Without the checksums there are 25 for each digit.
  assert.ok(hashed.length < 25_000, `${hashed.length}`);

  const shown = afterReading("Your parcel is HERON-77.");
  assert.deepEqual(sourcesOf(shown, digits), []);
  for (const code of ["h e r o n 7 7", base64("it is HERON-77")])
    for (const at of [0, 50_000, digits.length])
      assert.deepEqual(sourcesOf(shown, `${digits.slice(0, at)}, ${code}, ${digits.slice(at)}`), [
        MAIL,
      ]);
});
