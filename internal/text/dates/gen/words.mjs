// Writes ../words.tsv from the CLDR data in Node's Intl and from forum-words.txt,
// and ../testdata/cldr.txt, which tests the grammar in every language.
// Run it with `go generate ./internal/text/dates`.
import { readFileSync, writeFileSync } from "node:fs";

// In order of share of the web: where a word has two meanings and the page's
// language settles nothing, the earlier language wins. At most 64.
const languages = `en de fr es ru ja zh pt it pl nl tr fa ko vi id cs uk ar sv hu el ro da fi th
  sk bg he no hr sr lt sl ca et lv hi bn ms bs mk sq is gl be ka hy az ur ta af fil`.split(/\s+/);
const locales = {
  en: ["en", "en-GB"], de: ["de", "de-AT"], es: ["es", "es-MX"], fr: ["fr", "fr-CA"],
  pt: ["pt", "pt-PT"], zh: ["zh", "zh-TW", "zh-HK"], ar: ["ar", "ar-SY", "ar-MA", "ar-DZ"],
  no: ["nb", "nn"], sr: ["sr", "sr-Latn"],
};
const units = ["second", "minute", "hour", "day", "week", "month", "year"];
const counts = [1, 2, 3, 5, 11, 21, 22]; // one of each plural class
const widths = ["long", "short", "narrow"];

// An atom is a run of letters, or one character of a script without spaces. The
// Go lexer cuts text in the same way.
const unspaced = "\\u0e00-\\u0e7f\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af";
const atomPattern = new RegExp(`[${unspaced}]|(?:(?![${unspaced}ʼ])[\\p{L}\\p{M}])+`, "gu");
const atoms = (text) => text.replaceAll("İ", "i").toLowerCase().match(atomPattern) ?? [];
const unaccented = (key) =>
  key.normalize("NFD").replace(/[\u0300-\u036f\u064b-\u0655]/g, "").normalize("NFC");

const words = new Map(); // phrase -> "kind value" -> set of languages, as bits

function add(lang, kind, value, text) {
  const key = atoms(text).join(" ");
  if (key === "" || /\p{Nd}/u.test(text)) return;
  for (const form of [key, unaccented(key).replaceAll("ς", "σ"), unaccented(key)]) {
    if (!words.has(form)) words.set(form, new Map());
    const senses = words.get(form), sense = `${kind} ${value}`;
    senses.set(sense, (senses.get(sense) ?? 0n) | (1n << BigInt(languages.indexOf(lang))));
  }
}

const dateParts = (locale, options, date) =>
  new Intl.DateTimeFormat(locale, { calendar: "gregory", numberingSystem: "latn", timeZone: "UTC", ...options })
    .formatToParts(date);
const datePart = (locale, options, date, type) =>
  dateParts(locale, options, date).find((part) => part.type === type)?.value ?? "";

function addMonths(lang, locale) {
  for (let month = 1; month <= 12; month++) {
    const date = Date.UTC(2021, month - 1, 15);
    for (const context of [{}, { day: "numeric" }]) {
      const long = datePart(locale, { month: "long", ...context }, date, "month");
      const short = datePart(locale, { month: "short", ...context }, date, "month");
      add(lang, long.length > 3 || !/^[a-z]+$/i.test(long) ? "month" : "mon", month, long);
      if (short.length >= 3) add(lang, "mon", month, short);
      if (lang === "he") add(lang, "month", month, "ב" + long), add(lang, "mon", month, "ב" + short);
    }
  }
}

// Forum software often cuts month names to three letters, whatever CLDR says.
function addCutMonths(lang, locale) {
  const cut = [...Array(12).keys()].map((month) =>
    datePart(locale, { month: "long" }, Date.UTC(2021, month, 15), "month").slice(0, 3).toLowerCase());
  cut.forEach((name, month) => {
    const unique = cut.indexOf(name) === cut.lastIndexOf(name);
    if (unique && /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{3}$/u.test(name)) add(lang, "mon", month + 1, name);
  });
}

function addClockAndWeekdays(lang, locale) {
  for (let day = 0; day < 7; day++) {
    const date = Date.UTC(2021, 7, 1 + day); // from a Sunday
    add(lang, "weekday", day, datePart(locale, { weekday: "long" }, date, "weekday"));
    add(lang, "wday", day, datePart(locale, { weekday: "short" }, date, "weekday"));
  }
  for (const hour of [3, 15]) {
    const date = Date.UTC(2021, 0, 1, hour);
    add(lang, "meridiem", hour - 3, datePart(locale, { hour: "numeric", hour12: true }, date, "dayPeriod"));
  }
  for (const dateStyle of ["full", "long", "medium"]) {
    for (const part of dateParts(locale, { dateStyle, timeStyle: "short" }, 0)) {
      if (part.type !== "literal" || ["zh", "ja", "ko"].includes(lang)) continue;
      for (const text of part.value.split(",")) add(lang, "filler", 0, text);
    }
  }
}

function commonEnding(lists) {
  let n = 0;
  while (lists.every((list) => n < list.length - 1 && list.at(-1 - n) === lists[0].at(-1 - n))) n++;
  return lists[0].slice(lists[0].length - n).join(" ");
}

// Splits "vor 3 Tagen" and "3 days ago" into a marker of the past and a unit.
function addRelative(lang, locale, style) {
  const format = new Intl.RelativeTimeFormat(`${locale}-u-nu-latn`, { style });
  const split = (count, unit) => format.format(-count, unit).split(/\d+/).map(atoms);
  const ending = commonEnding(units.map((unit) => split(3, unit)[1]));
  add(lang, "agoAfter", 0, ending);
  const unitName = (after) => {
    const name = after.join(" ");
    return ending && name.endsWith(" " + ending) ? name.slice(0, -ending.length - 1) : name;
  };
  units.forEach((unit, u) => {
    for (const count of counts) {
      const [before, after] = split(count, unit);
      if (!after?.length) { // Arabic and Hebrew spell out one and two
        add(lang, "past", count * 10 + u, before.join(" "));
        continue;
      }
      // Some languages mark the past in the unit itself, and a Thai marker
      // begins like the word for "date".
      const unmarked = before.length === 0 && ending === "" && !/\p{Pd}|−/u.test(format.format(-count, unit));
      if (unmarked || lang === "th") add(lang, "unitAgo", u, after.join(" "));
      if (unmarked) continue;
      add(lang, "agoBefore", 0, before.join(" "));
      add(lang, "unit", u, unitName(after));
      const singular = count === 1 && unitName(after) !== unitName(split(3, unit)[1]);
      if (singular && style === "long") add(lang, "counted", 10 + u, unitName(after));
    }
  });
}

function addUnits(lang, locale, unitDisplay) {
  units.forEach((unit, u) => {
    const format = new Intl.NumberFormat(`${locale}-u-nu-latn`, { style: "unit", unit, unitDisplay });
    for (const count of counts) {
      const text = format.format(count);
      if (/^\d/.test(text)) add(lang, "unit", u, text.replace(/\d+/, ""));
    }
  });
}

function addNamedMoments(lang, locale) {
  const format = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
  for (const back of [0, 1, 2]) add(lang, "day", back, format.format(-back, "day"));
  add(lang, "alone", 1, format.format(0, "second"));
  for (const u of [4, 5, 6]) add(lang, "alone", 10 + u, format.format(-1, units[u]));
}

function addPersianCalendar() {
  for (let month = 1; month <= 12; month++) {
    const date = Date.UTC(2021, 2 + month, 5);
    add("fa", "solarMonth", month, datePart("fa", { month: "long", calendar: "persian" }, date, "month"));
  }
}

function addForumWords() {
  for (const line of readFileSync(new URL("forum-words.txt", import.meta.url), "utf8").split("\n")) {
    if (line === "" || line.startsWith("#")) continue;
    const [, kind, value, groups] = line.match(/^(\w+) (-?\d+) (.*)$/);
    for (const group of groups.split(";")) {
      const [lang, list] = group.split(":").map((text) => text.trim());
      if (!languages.includes(lang)) throw new Error(`unknown language ${lang} in: ${line}`);
      for (const text of list.split(",")) add(lang, kind, value, text);
    }
  }
}

for (const lang of languages) {
  for (const locale of locales[lang] ?? [lang]) {
    addMonths(lang, locale);
    addCutMonths(lang, locale);
    addClockAndWeekdays(lang, locale);
    addNamedMoments(lang, locale);
    for (const width of widths) addRelative(lang, locale, width), addUnits(lang, locale, width);
  }
}
addPersianCalendar();
addForumWords();

// Whole dates as CLDR formats them, in the layout of testdata/forms.txt.
function samples(lang) {
  const locale = (locales[lang] ?? [lang])[0];
  const month = String(1 + (languages.indexOf(lang) % 12)).padStart(2, "0");
  const format = (options) =>
    new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options }).format(new Date(`2019-${month}-26T14:28Z`));
  const relative = new Intl.RelativeTimeFormat(locale);
  return [
    [format({ dateStyle: "full", timeStyle: "short" }), `2019-${month}-26 14:28 minute`],
    [format({ dateStyle: "medium", timeStyle: "short" }), `2019-${month}-26 14:28 minute`],
    [format({ dateStyle: "long" }), `2019-${month}-26 day`],
    [relative.format(-1, "hour"), "2024-05-17 09:30Z hour"],
    [relative.format(-2, "day"), "2024-05-15 10:30Z day"],
    [relative.format(-5, "month"), "2023-12-17 10:30Z month"],
  ].map(([text, want]) => `${lang} | ${text} | ${want}`);
}

// A phrase's beginnings get lines without senses, so the lexer knows to read on.
const continued = new Set();
for (const key of [...words.keys()]) {
  for (let at = key.indexOf(" "); at >= 0; at = key.indexOf(" ", at + 1)) {
    continued.add(key.slice(0, at));
    if (!words.has(key.slice(0, at))) words.set(key.slice(0, at), new Map());
  }
}
const lines = [...words.keys()].sort().map((key) => [
  key + (continued.has(key) ? "+" : ""),
  ...[...words.get(key)].map(([sense, langs]) => `${sense} ${langs.toString(16)}`),
].join("\t"));
const header = `# Generated by gen/words.mjs from CLDR ${process.versions.cldr} (Unicode License v3). DO NOT EDIT.`;
writeFileSync(new URL("../testdata/cldr.txt", import.meta.url), [header, ...languages.flatMap(samples), ""].join("\n"));
writeFileSync(new URL("../words.tsv", import.meta.url), [header, languages.join(" "), ...lines, ""].join("\n"));
